//! `hermes project`.

use clap::Subcommand;
use hermes_app::App;
use hermes_protocol::{FolderView, Problem, Project, ProjectTrust, SetupRequest};

use crate::mcp::card::{self, CardMode, CardOutcome};
use crate::text::{CAUTION, DIM, Line, lines};
use crate::{Failure, Outcome, output, prompts};

#[derive(Subcommand)]
pub enum Command {
    /// Show what a chat in this folder gets
    Show {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// List the projects of the config
    #[command(visible_alias = "ls")]
    List,
    /// Review the servers of this project's .mcp.json, and let them run
    Trust {
        /// Only these servers
        names: Vec<String>,
        /// Ask nothing
        #[arg(short, long)]
        yes: bool,
    },
    /// Save this repository or folder as a project, which `config set projects.NAME.KEY` then sets up
    Add {
        /// What to call it
        name: String,
    },
    /// Forget a project's settings. Its files, chats and servers stay
    Remove {
        /// As `hermes project list` names it
        name: String,
    },
}

pub async fn run(app: &App, command: Option<Command>) -> Outcome {
    let here = &app.config.start_folder;
    let view = app.projects.view(here);
    match command.unwrap_or(Command::Show { json: false }) {
        Command::Show { json: true } => output::json(&view),
        Command::Show { .. } => {
            output::table(rows(&view).into_iter());
            view.problem.iter().for_each(|it| output::warning("", it));
        }
        Command::List => {
            let row = |it: Project| vec![output::inert(&it.name), output::inert(&it.folder)];
            output::table_with_header(
                &["NAME", "FOLDER"],
                app.projects.list().into_iter().map(row),
            );
        }
        Command::Trust { names, yes } => trust(app, view, &names, yes).await?,
        Command::Add { name } => {
            let root = view.project.filter(|_| !view.is_saved).map(|it| it.folder);
            let folder = root.unwrap_or_else(|| here.display().to_string());
            output::note(&format!("Adding {folder}."));
            app.projects.save(Project { name, folder, ..Project::default() }, None)?;
        }
        Command::Remove { name } => app.projects.remove(&name)?,
    }
    Ok(())
}

async fn trust(app: &App, view: FolderView, names: &[String], yes: bool) -> Outcome {
    view.problem.map_or(Ok(()), Err)?;
    if let Some(name) = names.iter().find(|name| view.servers.iter().all(|it| it.name != **name)) {
        return Err(Problem::ServerUnknown { name: name.clone() }.into());
    }
    if view.servers.is_empty() {
        return Err(Failure::Plain("this project has no .mcp.json with a server in it".into()));
    }
    let mut waiting = view.servers;
    waiting.retain(|it| {
        it.trust != ProjectTrust::Trusted && (names.is_empty() || names.contains(&it.name))
    });
    if waiting.is_empty() {
        output::note("Nothing waits for your trust.");
    }
    let folder = app.config.start_folder.display().to_string();
    let mut left = Vec::new();
    for name in waiting.into_iter().map(|it| it.name) {
        let request = SetupRequest::Project { folder: folder.clone(), name: name.clone() };
        match trust_one(app, request, yes).await {
            Ok(CardOutcome::Saved) => continue,
            Ok(CardOutcome::Cancelled) => {}
            Err(Failure::Interrupted) => return Err(Failure::Interrupted),
            Err(failure) => output::remark(&failure.lines()),
        }
        left.push(name);
    }
    match left.is_empty() {
        true => Ok(()),
        false => Err(Failure::Plain(format!("not trusted: {}", left.join(", ")))),
    }
}

async fn trust_one(app: &App, request: SetupRequest, yes: bool) -> Outcome<CardOutcome> {
    let id = app.setups.open(request)?;
    if !yes && !prompts::available() {
        output::remark(&hermes_wording::setup::plan(&app.setups.get(id)?));
        prompts::require("Give --yes to trust what is shown above.")?;
    }
    let mode = if yes { CardMode::Yes } else { CardMode::Install };
    card::run(app, id, mode, Default::default()).await
}

pub fn rows(view: &FolderView) -> Vec<Vec<String>> {
    let project = view.project.as_ref().map(|it| format!("{} ({})", it.name, it.folder));
    let mut rows = vec![("Project", project.unwrap_or("none".into()))];
    rows.extend(view.instructions.iter().map(|it| ("Instructions", it.clone())));
    for server in &view.servers {
        let state = match server.trust {
            ProjectTrust::Trusted => "trusted",
            ProjectTrust::New => "not trusted",
            ProjectTrust::Changed => "changed since you trusted it",
        };
        rows.push((".mcp.json", format!("{}: {state}", server.name)));
    }
    rows.into_iter()
        .map(|(label, text)| vec![label.to_owned(), output::one_line(&text, 200)])
        .collect()
}

/// What a chat says about its folder when it begins.
pub fn notes(view: &FolderView) -> Vec<Line> {
    let mut rendered = Vec::new();
    if !view.instructions.is_empty() {
        rendered.extend(lines(&format!("Instructions: {}", view.instructions.join(", ")), DIM));
    }
    let untrusted = hermes_wording::projects::untrusted_servers(view);
    rendered.extend(untrusted.iter().flat_map(|words| lines(words, CAUTION)));
    rendered.extend(view.problem.iter().flat_map(|it| hermes_wording::warning("", it)));
    rendered
}
