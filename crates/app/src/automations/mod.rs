//! Work that runs while nobody watches. Any process may edit jobs and queue runs; the gateway
//! carries them out.

mod fence;
mod job_import;
mod jobs;
mod presence;
mod readiness;
mod runs;
mod tool;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Instant;

use hermes_config::WEBHOOK_PLATFORM;
use hermes_protocol::{
    Automations, BudgetId, Event, Origin, Problem, RouteView, ServiceState, SessionId,
};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use parking_lot::Mutex;

pub use self::fence::Fence;
pub use self::presence::GatewayClaim;
pub use self::runs::{ClaimedRun, RunReport};
pub(crate) use self::tool::CronJob;
use crate::App;

const RUNS_FOLDER: &str = "workspace";

#[derive(Default)]
pub struct Automated {
    /// The platform of each of this process's runs, by the budget that its sub-agents share. A
    /// person who opens such a chat in another process is asked as usual.
    platforms: Mutex<HashMap<BudgetId, &'static str>>,
    /// When failed servers were last started again.
    retried_at: Mutex<Option<Instant>>,
    /// A thread is waiting for the gateway to end.
    awaits_gateway_end: Arc<AtomicBool>,
}

impl App {
    pub fn automations(&self, most_runs: u32) -> Result<Automations, Problem> {
        let (mut webhooks, zone) = (self.config().webhooks(), self.configured_zone());
        let gateway = self.gateway_state();
        if gateway.pid.is_some() {
            self.announce_gateway_end();
        }
        // With port 0, the system has chosen one.
        if let (0, Some(ServiceState::Up { detail })) =
            (webhooks.port, gateway.services.get(WEBHOOK_PLATFORM))
        {
            webhooks.public_url.get_or_insert(detail.clone());
        }
        let mut routes = Vec::new();
        for (name, route) in &webhooks.routes {
            let off = Problem::WebhooksOff;
            let problem = route.as_ref().err().or((!webhooks.enabled).then_some(&off));
            routes.push(RouteView {
                name: name.clone(),
                url: self.without_secrets(&webhooks.url_of(name)),
                deliver: route.as_ref().map(|it| it.deliver.clone()).unwrap_or_default(),
                problem: problem.map(|it| self.masked(it.clone())),
                runs_today: self.runs_today(&Origin::Route { name: name.clone() })?,
                daily_cap: route.as_ref().map_or(0, |it| it.daily_runs),
            });
        }
        let jobs = self.jobs()?;
        let mut warnings: Vec<_> = zone.err().into_iter().chain(webhooks.problem).collect();
        let of_jobs = jobs.iter().filter(|it| it.next_run_at.is_some()).map(|it| &it.job.deliver);
        let of_routes = routes.iter().filter(|it| it.problem.is_none()).map(|it| &it.deliver);
        for problem in of_jobs.chain(of_routes).filter_map(|it| self.delivery_problem(it)) {
            if !warnings.contains(&problem) {
                warnings.push(problem);
            }
        }
        Ok(Automations {
            gateway,
            time_zone: self.time_zone().iana_name().map(str::to_owned),
            jobs,
            subscriptions: self.subscription_views()?,
            routes,
            runs: self.runs(most_runs)?,
            queued_runs: self.store()?.queued_runs()?,
            warnings,
        })
    }

    /// The zone that schedules and daily caps go by.
    pub fn time_zone(&self) -> TimeZone {
        self.configured_zone().unwrap_or_else(|_| TimeZone::system())
    }

    fn configured_zone(&self) -> Result<TimeZone, Problem> {
        match self.config().time_zone()? {
            Some(name) => TimeZone::get(&name).map_err(|_| Problem::TimeZoneUnknown { name }),
            None => Ok(TimeZone::system()),
        }
    }

    /// Where a run with no folder of its own works. Writing there needs no yes, so it is not the
    /// user's home.
    pub fn runs_folder(&self) -> PathBuf {
        match self.config().settings.default_folder {
            Some(_) => self.default_folder(),
            None => self.0.options.home.path().join(RUNS_FOLDER),
        }
    }

    /// Whether the chat may have a toolset that is switched on.
    pub(crate) fn keeps_toolset(&self, session: &SessionId, toolset: &str) -> bool {
        let chat_app = || Some(self.address_of(session)?.platform.key());
        let platform = self.platform_of_run(session).or_else(chat_app);
        platform.is_none_or(|it| self.config().keeps_toolset(it, toolset))
    }

    /// `None` unless the chat is a run of the gateway, or works for one.
    pub(crate) fn platform_of_run(&self, session: &SessionId) -> Option<&'static str> {
        if self.0.automated.platforms.lock().is_empty() {
            return None;
        }
        // A chat that cannot be read counts as the most restricted kind.
        let Ok(account) = self.account_of(session) else { return Some(WEBHOOK_PLATFORM) };
        self.0.automated.platforms.lock().get(&account.budget).copied()
    }

    fn announce_automations(&self) {
        self.0.events.send(Event::AutomationsChanged);
    }
}

/// The line that makes a run load these skills.
pub fn with_skills(prompt: &str, skills: &[String]) -> String {
    match skills {
        [] => prompt.to_owned(),
        _ => format!("{prompt}\n\nFirst read these skills: {}.", skills.join(", ")),
    }
}

fn now() -> i64 {
    Timestamp::now().as_millisecond()
}
