use async_trait::async_trait;
use hermes_config::{Container, expand_tilde};
use parking_lot::Mutex;

use super::client::{Client, words};
use super::folders::{Folders, create_folder};
use super::{Backend, Shell, WORKSPACE, last_lines};
use crate::program::{BOOT, random_id};

/// An instance is a daemon, so no signal to our children reaches it. This script waits outside
/// their process groups until its input closes, which happens however Hermes exits. Writing to our
/// pipes would then kill it, so it only holds one open until it has finished.
const CLEANUP_SCRIPT: &str = r#"exec 3>&2 >/dev/null 2>&1; read -r _
"$0" instance stop --force "$1"; chmod -R u+rwX "$2"; rm -rf "$2""#;

/// Apptainer or Singularity, as an instance that sees none of the user's files.
pub struct Apptainer {
    client: Client,
    container: Container,
    folders: Folders,
    name: String,
    cleanup: Mutex<Option<Shell>>,
}

impl Apptainer {
    pub fn new(client: Client, container: Container, folders: Folders) -> Self {
        let name = format!("hermes-{}", random_id());
        let cleanup = Mutex::default();
        Self { client, container, folders, name, cleanup }
    }

    /// A bare name means an image in a registry, as it does for the other backends.
    fn image(&self) -> String {
        match self.container.image.as_str() {
            image if image.contains("://") => image.to_owned(),
            image if image.starts_with(['/', '~']) => expand_tilde(image).display().to_string(),
            image => format!("docker://{image}"),
        }
    }
}

#[async_trait]
impl Backend for Apptainer {
    async fn open(&self) -> Result<Shell, String> {
        let scratch = tempfile::Builder::new().prefix(".hermes-apptainer-").tempdir();
        let scratch = scratch.map_err(|error| error.to_string())?;
        let program = self.client.program.display();
        let folder = scratch.path().to_owned();
        let setsid = Client { program: "setsid".into(), ..self.client.clone() };
        let waiting =
            words!["-f", "sh", "-c", CLEANUP_SCRIPT, program, self.name, folder.display()];
        *self.cleanup.lock() = Some(setsid.shell(&waiting)?);
        let _ = scratch.keep();

        let workspace = match self.container.is_persistent {
            true => self.folders.persistent_workspace()?,
            false => create_folder(folder.join("workspace"))?,
        };
        let mut start = words!["-q", "instance", "start", "--containall", "--no-privs"];
        start.extend(words!["--writable-tmpfs", "--workdir", folder.display()]);
        start.extend(words!["--bind", format!("{}:{WORKSPACE}", workspace.display())]);
        start.extend(words![self.image(), self.name]);
        self.client.run(&start).await?;
        self.shell().await
    }

    async fn shell(&self) -> Result<Shell, String> {
        let instance = format!("instance://{}", self.name);
        let exec = words!["-q", "exec", "--no-privs", "--cleanenv", "--pwd", "/", instance];
        self.client.shell(&[exec, words!["sh", "-c", BOOT]].concat())
    }

    async fn close(&self) {
        let cleanup = self.cleanup.lock().take();
        if let Some(Shell { stdin, stdout: _stdout, stderr, owner: _owner }) = cleanup {
            drop(stdin);
            last_lines(stderr).await;
        }
    }

    async fn check(&self) -> Result<(), String> {
        self.client.check(&words!["instance", "list"]).await
    }
}
