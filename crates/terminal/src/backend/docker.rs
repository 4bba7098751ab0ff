use std::path::Path;

use async_trait::async_trait;
use hermes_config::{Container, DockerOptions};
use tokio::io::AsyncReadExt;

use super::client::{Client, words};
use super::folders::Folders;
use super::{Backend, Shell, WORKSPACE, last_lines};
use crate::program::{BOOT, random_id};

/// What a package manager needs, and what the supervisor needs to end another user's processes.
const CAPABILITIES: [&str; 6] = ["CHOWN", "DAC_OVERRIDE", "FOWNER", "KILL", "SETGID", "SETUID"];
const MAX_PROCESSES: u32 = 1024;
/// The owner that a container sees where it has no number for the real one.
const NOBODY: u32 = 65_534;

/// Docker or Podman. The container ends with its first shell, and is then removed.
pub struct Docker {
    client: Client,
    container: Container,
    options: DockerOptions,
    folders: Folders,
    name: String,
}

impl Docker {
    pub fn new(
        client: Client,
        container: Container,
        options: DockerOptions,
        folders: Folders,
    ) -> Self {
        Self { client, container, options, folders, name: format!("hermes-{}", random_id()) }
    }

    /// The arguments that give it its working folder.
    fn workspace(&self) -> Result<Vec<String>, String> {
        if !self.options.mounts_folder {
            if !self.container.is_persistent {
                return Ok(Vec::new());
            }
            // `z` lets it in under SELinux. It relabels, so it is only for a folder of our own.
            let kept = self.folders.persistent_workspace()?;
            return Ok(words!["-v", format!("{}:{WORKSPACE}:z", kept.display())]);
        }
        let mut mounts = bind(&self.folders.chat, WORKSPACE, "");
        // The gate guards Hermes' config and secrets by their paths on this machine only.
        if let Some(home) = self.folders.home_in_chat() {
            let inside = format!("{WORKSPACE}/{}", home.to_string_lossy().replace('\\', "/"));
            mounts.extend(bind(&self.folders.empty()?, &inside, ",readonly"));
        }
        Ok(mounts)
    }

    /// The owner of a mounted project as `uid:gid`, if root in the container is somebody else. A
    /// rootless engine and Docker Desktop show the user's files as root's, and need no other user.
    async fn project_owner(&self, run: &[String]) -> Option<String> {
        let stat = words!["--entrypoint", "stat", self.container.image, "-c", "%u:%g", WORKSPACE];
        let Shell { stdin, mut stdout, stderr, owner: _owner } =
            self.client.shell(&[run, &stat].concat()).ok()?;
        drop(stdin);
        let mut printed = String::new();
        tokio::join!(stdout.read_to_string(&mut printed), last_lines(stderr)).0.ok()?;
        let (user, group) = printed.lines().last()?.split_once(':')?;
        let user: u32 = user.parse().ok()?;
        let group: u32 = group.parse().ok()?;
        (![0, NOBODY].contains(&user)).then(|| format!("{user}:{group}"))
    }
}

/// Unlike `-v`, this takes any path, and makes no folder that is missing.
fn bind(source: &Path, target: &str, flags: &str) -> Vec<String> {
    let [source, target] = [&source.to_string_lossy(), target].map(|it| it.replace('"', "\"\""));
    words!["--mount", format!(r#"type=bind,"src={source}","dst={target}"{flags}"#)]
}

#[async_trait]
impl Backend for Docker {
    async fn open(&self) -> Result<Shell, String> {
        let Container { image, cpu, memory_mb, .. } = &self.container;
        let options = &self.options;
        let mut run = words!["run", "--rm", "-i", "--label", "hermes=terminal"];
        run.extend(words!["--security-opt", "no-new-privileges", "--cap-drop", "ALL"]);
        run.extend(CAPABILITIES.iter().flat_map(|name| words!["--cap-add", name]));
        run.extend(words!["--pids-limit", MAX_PROCESSES, "--log-driver", "none"]);
        if *cpu > 0.0 {
            run.extend(words!["--cpus", cpu]);
        }
        if *memory_mb > 0 {
            run.extend(words!["--memory", format!("{memory_mb}m")]);
        }
        if !options.has_network {
            run.extend(words!["--network", "none"]);
        }
        let is_workspace = |volume: &String| volume.split(':').skip(1).any(|it| it == WORKSPACE);
        let has_volume = options.volumes.iter().any(is_workspace);
        if !has_volume {
            run.extend(self.workspace()?);
        }
        run.extend(options.volumes.iter().flat_map(|volume| words!["-v", volume]));
        let names_user = options
            .extra_args
            .iter()
            .any(|it| it.starts_with("-u") || it.split('=').next() == Some("--user"));
        if cfg!(target_os = "linux")
            && (options.mounts_folder || has_volume)
            && !names_user
            && let Some(owner) = self.project_owner(&[&run[..], &options.extra_args].concat()).await
        {
            // The image may have no home folder for that user.
            run.extend(words!["--user", owner, "--env", "HOME=/tmp"]);
        }
        run.extend(words!["--name", self.name]);
        run.extend(options.extra_args.iter().cloned());
        // Process 1 only waits, and so it collects the orphans.
        run.extend(words!["--entrypoint", "sh", image, "-c", r#"sh -c "$0"; exit"#, BOOT]);
        self.client.shell(&run)
    }

    async fn shell(&self) -> Result<Shell, String> {
        self.client.shell(&words!["exec", "-i", self.name, "sh", "-c", BOOT])
    }

    async fn close(&self) {
        // This may fail harmlessly, since the container usually has removed itself already.
        if let Err(why) = self.client.run(&words!["rm", "-f", self.name]).await {
            tracing::debug!("Could not remove the container {}: {why}", self.name);
        }
    }

    async fn check(&self) -> Result<(), String> {
        self.client.check(&words!["ps", "-q"]).await
    }
}
