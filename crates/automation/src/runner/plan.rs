//! What a run works with. It is read anew for each attempt, so that a mended setting counts.

use hermes_config::{CRON_PLATFORM, WEBHOOK_PLATFORM};
use hermes_protocol::{ChatOptions, Job, Problem, Run, RunOrigin, RunRules};

use super::Runner;

pub(super) struct Plan {
    /// Which of `platform_toolsets` it goes by.
    pub platform: &'static str,
    pub rules: RunRules,
    pub options: ChatOptions,
    /// A delivery brings its own prompt.
    pub job_prompt: Option<String>,
}

impl Runner {
    /// Outside text steers a webhook's or an event's run, so it gets only the servers named for it.
    pub(super) fn plan(&self, run: &Run) -> Result<Plan, Problem> {
        let servers = match &run.origin {
            RunOrigin::Job { id } => {
                let job = self.jobs.find(id)?;
                return Ok(Plan {
                    platform: CRON_PLATFORM,
                    options: self.options_of(Some(&job))?,
                    rules: job.rules,
                    job_prompt: Some(job.prompt),
                });
            }
            RunOrigin::Route { name } => {
                let mut routes = self.config.current().webhooks().routes.into_iter();
                let key = format!("platforms.webhook.extra.routes.{name}");
                let route = routes.find(|(known, _)| known == name);
                Some(route.ok_or(Problem::KeyUnset { key })?.1?.servers)
            }
            RunOrigin::Subscription { id } => {
                self.database.store()?.subscription(id)?.map(|it| vec![it.server])
            }
        };
        Ok(Plan {
            platform: WEBHOOK_PLATFORM,
            rules: RunRules::with_servers(servers.unwrap_or_default()),
            options: self.options_of(None)?,
            job_prompt: None,
        })
    }

    fn options_of(&self, job: Option<&Job>) -> Result<ChatOptions, Problem> {
        let folder = job.and_then(|job| job.folder.clone()).unwrap_or_else(|| {
            let folder = self.runs.folder();
            if folder.starts_with(self.config.home.path()) {
                // It usually exists, and if it cannot be made, the run reports it as missing.
                std::fs::create_dir(&folder).ok();
            }
            folder.display().to_string()
        });
        let model = Some(self.config.model_for(job.and_then(|job| job.model.clone()))?.0);
        self.chats.checked_options(ChatOptions { folder, model, ..self.config.default_options() })
    }
}
