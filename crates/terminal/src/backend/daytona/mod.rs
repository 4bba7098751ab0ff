mod api;
mod process;

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use async_trait::async_trait;
use hermes_config::Container;
use hermes_protocol::LogError;
use reqwest::Method;
use serde_json::{Value, json};
use tokio_util::task::AbortOnDropHandle;

pub use api::Account;

use self::api::{Api, Toolbox, answer, text_in};
use super::{Backend, Shell};
use crate::program::random_id;

/// Daytona deletes the sandbox when this has passed, so one that we could not delete ends too.
const LEASE_SECONDS: u64 = 900;
const RENEWAL_INTERVAL: Duration = Duration::from_secs(120);
const POLL_INTERVAL: Duration = Duration::from_secs(1);

pub struct Daytona {
    account: Account,
    container: Container,
    sandbox: OnceLock<(Api, String)>,
    toolbox: OnceLock<Arc<Toolbox>>,
}

impl Daytona {
    pub fn new(account: Account, container: Container) -> Self {
        Self { account, container, sandbox: OnceLock::new(), toolbox: OnceLock::new() }
    }

    fn sandbox_request(&self, image: &str) -> Value {
        let Container { cpu, memory_mb, disk_mb, .. } = self.container;
        let mut sandbox_request = json!({
            "image": image,
            "user": "root",
            "labels": {"hermes": "terminal"},
            "lifecycle_policy": lease(),
            // The id is needed at once, to delete the sandbox if we are closed meanwhile.
            "wait_seconds": 0,
        });
        if cpu > 0.0 {
            // Daytona counts cores of two vCPUs, in halves.
            let cores = cpu.ceil() / 2.0;
            sandbox_request["cpu"] = cores.into();
            sandbox_request["cores_max"] = cores.into();
        }
        for (name, size) in [("memory", memory_mb), ("disk", disk_mb)] {
            if size > 0 {
                sandbox_request[format!("{name}_mib")] = size.into();
                sandbox_request[format!("{name}_max_mib")] = size.into();
            }
        }
        sandbox_request
    }
}

#[async_trait]
impl Backend for Daytona {
    async fn open(&self) -> Result<Shell, String> {
        let api = Api::new(self.account.clone())?;
        let source = json!({"source": {"type": "registry", "ref": self.container.image}});
        let image = answer(api.request(Method::POST, &["images"]).json(&source)).await?;
        let image = text_in(&image, "id")?;
        wait_for_status(&api, ["images", &image], "ready").await?;

        let create = api.request(Method::POST, &["sandboxes"]).json(&self.sandbox_request(&image));
        let created = answer(create.header("Idempotency-Key", random_id() + &random_id())).await?;
        let id = text_in(&created, "id")?;
        let _ = self.sandbox.set((api.clone(), id.clone()));
        let renewing = AbortOnDropHandle::new(tokio::spawn(renew(api.clone(), id.clone())));
        let running = wait_for_status(&api, ["sandboxes", &id], "running").await?;
        let base = text_in(&running, "toolbox_proxy_url")
            .or_else(|_| text_in(&created, "toolbox_proxy_url"))?;
        let toolbox = Toolbox::new(api, &id, &base, created["access_token"].as_str())?;
        let _ = self.toolbox.set(Arc::new(toolbox));
        let shell = self.shell().await?;
        Ok(Shell { owner: Box::new((shell.owner, renewing)), ..shell })
    }

    async fn shell(&self) -> Result<Shell, String> {
        process::start(self.toolbox.get().ok_or("the sandbox is not open")?.clone()).await
    }

    async fn close(&self) {
        if let Some((api, id)) = self.sandbox.get() {
            let request = api.request(Method::DELETE, &["sandboxes", id]);
            answer(request).await.log_error("delete the Daytona sandbox");
        }
    }

    async fn check(&self) -> Result<(), String> {
        answer(Api::new(self.account.clone())?.request(Method::GET, &["sandboxes"])).await.map(drop)
    }
}

fn lease() -> Value {
    json!({"timeout_seconds": LEASE_SECONDS, "on_timeout": "delete"})
}

async fn renew(api: Api, id: String) {
    loop {
        tokio::time::sleep(RENEWAL_INTERVAL).await;
        let request = api.request(Method::PATCH, &["sandboxes", &id, "lifecycle-policy"]);
        answer(request.json(&lease())).await.log_error("renew the Daytona sandbox");
    }
}

/// Waits for an image or a sandbox to have the `wanted` status.
async fn wait_for_status(api: &Api, path: [&str; 2], wanted: &str) -> Result<Value, String> {
    loop {
        let found = answer(api.request(Method::GET, &path)).await?;
        match text_in(&found, "status")?.as_str() {
            status if status == wanted => return Ok(found),
            status @ ("failed" | "error" | "lost" | "stopped" | "deleting" | "deleted") => {
                let reason = found["error"].as_str().unwrap_or("no reason was given");
                return Err(format!("{} is {status}: {reason}", path[1]));
            }
            _ => tokio::time::sleep(POLL_INTERVAL).await,
        }
    }
}
