//! The project that a folder belongs to, and what its chats get from it.

use std::cell::LazyCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use derive_new::new;
use hermes_config::user_home;
use hermes_library::{ProjectFile, instruction_file_in};
use hermes_platform::real_paths::real_path;
use hermes_protocol::{Amount, ChatOptions, Event, FolderView, Problem, Project};

use crate::{Events, LiveConfig};

/// What lies in these is somebody else's work, whose instructions are not the project's.
const FOREIGN_FOLDERS: [&str; 5] =
    ["node_modules", "vendor", "site-packages", "third_party", "target"];

#[derive(new)]
pub struct Projects {
    config: Arc<LiveConfig>,
    events: Events,
}

impl Projects {
    pub fn list(&self) -> Vec<Project> {
        self.config.current().projects()
    }

    /// The deepest project of the config that holds `folder`, or else the repository that does.
    pub fn of(&self, folder: &Path) -> Option<Project> {
        self.saved(folder).or_else(|| {
            let root = repository_of(&real_path(folder))?;
            let name = root.file_name()?.to_string_lossy().into_owned();
            Some(Project { name, folder: root.display().to_string(), ..Project::default() })
        })
    }

    pub fn view(&self, folder: &Path) -> FolderView {
        let folders = self.folders_down_to(folder);
        self.config.follow_project_files();
        let file = ProjectFile::nearest(&folders);
        let shown =
            |path: PathBuf| Some(path.strip_prefix(&folders[0]).ok()?.display().to_string());
        FolderView {
            project: self.of(folder),
            is_saved: self.saved(folder).is_some(),
            instructions: folders.iter().filter_map(|it| shown(instruction_file_in(it)?)).collect(),
            servers: file
                .iter()
                .flatten()
                .flat_map(|it| it.servers(&self.config.current()))
                .collect(),
            barred: self.barred_servers(folder),
            problem: file.err(),
        }
    }

    /// `replacing` is the name under which it has been saved before.
    pub fn save(&self, mut project: Project, replacing: Option<&str>) -> Result<(), Problem> {
        let folder = real_path(&self.config.resolve(project.folder.trim()));
        project.folder = folder.display().to_string();
        if !folder.is_dir() {
            return Err(Problem::FolderMissing { path: project.folder });
        }
        self.config.edit(|editor| editor.save_project(&project, replacing))?;
        self.events.send(Event::ChatsChanged);
        Ok(())
    }

    pub fn remove(&self, name: &str) -> Result<(), Problem> {
        self.config.edit(|editor| editor.remove_project(name))?;
        self.events.send(Event::ChatsChanged);
        Ok(())
    }

    /// What a new chat in `folder` starts with: the project's settings over the global ones.
    pub fn options_in(&self, folder: &Path) -> ChatOptions {
        let mut options = self.config.default_options();
        options.folder = folder.display().to_string();
        let Some(Project { model, servers, .. }) = self.saved(folder) else { return options };
        options.model = model.or(options.model);
        if let Some(chosen) = servers {
            let config = self.config.current();
            let shared = config.servers.iter().filter(|it| it.project.is_none());
            options.servers_off = shared.map(|it| it.name.clone()).collect();
            options.servers_off.retain(|name| !chosen.contains(name));
        }
        options
    }

    pub(crate) fn cost_limit(&self, folder: &Path) -> Option<Amount> {
        Amount::written(&self.saved(folder)?.chat_cost_limit)
    }

    pub(crate) fn instructions(&self, folder: &Path) -> String {
        self.saved(folder).map(|it| it.instructions).unwrap_or_default()
    }

    /// The servers of other projects.
    pub fn barred_servers(&self, folder: &Path) -> Vec<String> {
        self.config.servers_serving(folder, false)
    }

    /// Matches the files that really lie in the project of `folder`, and that no rule keeps from the
    /// model. Only those are sent with no call that the gate could judge.
    pub(crate) fn own_files(&self, folder: &Path) -> impl Fn(&Path) -> bool {
        let rules = LazyCell::new(move || {
            (self.folders_down_to(folder).remove(0), self.config.private_paths(folder))
        });
        move |path| {
            let ((root, is_private), real) = (&*rules, real_path(path));
            real.starts_with(root)
                && !real.ancestors().take_while(|it| it != root).any(|it| is_private(it))
        }
    }

    pub(crate) fn file_for(&self, folder: &Path) -> Result<Option<ProjectFile>, Problem> {
        ProjectFile::nearest(&self.folders_down_to(folder))
    }

    /// The real paths from the project's root to `folder`. Outside a project it is `folder` alone.
    pub(crate) fn folders_down_to(&self, folder: &Path) -> Vec<PathBuf> {
        let folder = real_path(folder);
        let saved = self.saved(&folder).map(|it| PathBuf::from(it.folder));
        let roots = saved.into_iter().chain(repository_of(&folder));
        let root = roots.min_by_key(|it| it.as_os_str().len()).unwrap_or_else(|| folder.clone());
        let up = folder.ancestors().take_while(|it| it.starts_with(&root));
        up.map(Path::to_owned).collect::<Vec<_>>().into_iter().rev().collect()
    }

    fn saved(&self, folder: &Path) -> Option<Project> {
        let mut projects = self.list();
        let folder = LazyCell::new(|| real_path(folder));
        projects.retain(|it| folder.starts_with(&it.folder));
        projects.into_iter().max_by_key(|it| it.folder.len())
    }
}

/// The folders below the working `folder` that lead to `path`, as far as they are its own work.
pub(crate) fn subfolders_to(folder: &Path, path: &Path) -> Vec<PathBuf> {
    let mut current = real_path(folder);
    let path = real_path(&current.join(path));
    // The home folder holds downloads, and much else that the user has not written.
    let is_home = current == real_path(&user_home());
    let Some(inside) = path.strip_prefix(&current).ok().filter(|_| !is_home) else {
        return Vec::new();
    };
    let next = |name: &std::ffi::OsStr| {
        current.push(name);
        let is_foreign =
            FOREIGN_FOLDERS.iter().any(|it| name == *it) || current.join(".git").exists();
        (current.is_dir() && !is_foreign).then(|| current.clone())
    };
    inside.iter().map_while(next).collect()
}

/// A repository of dotfiles in the home folder would make every chat part of one project.
fn repository_of(folder: &Path) -> Option<PathBuf> {
    let root = folder.ancestors().find(|it| it.join(".git").exists());
    root.filter(|it| *it != real_path(&user_home())).map(Path::to_owned)
}
