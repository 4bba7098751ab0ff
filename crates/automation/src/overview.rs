//! What the Automations page and `hermes gateway status` show.

use hermes_app::{App, Masking};
use hermes_config::WEBHOOK_PLATFORM;
use hermes_protocol::{Automations, Problem, Redact, RouteView, RunOrigin, ServiceState};

use crate::jobs::Jobs;
use crate::runs::Runs;
use crate::subscriptions::Subscriptions;

pub fn overview(app: &App, max_runs: u32) -> Result<Automations, Problem> {
    let mut webhooks = app.config.current().webhooks();
    let zone = app.config.configured_zone();
    let gateway = app.database.gateway_state();
    if gateway.pid.is_some() {
        app.database.announce_gateway_end();
    }
    // With port 0, the system has chosen one.
    if let (0, Some(ServiceState::Up { detail })) =
        (webhooks.port, gateway.services.get(WEBHOOK_PLATFORM))
    {
        webhooks.public_url.get_or_insert(detail.clone());
    }
    let runs = Runs::new(app);
    let mut routes = Vec::new();
    for (name, route) in &webhooks.routes {
        let off = Problem::WebhooksOff;
        let problem = route.as_ref().err().or((!webhooks.enabled).then_some(&off));
        routes.push(RouteView {
            name: name.clone(),
            url: app.redactor.redact(&webhooks.url_of(name)),
            deliver: route.as_ref().map(|it| it.deliver.clone()).unwrap_or_default(),
            problem: problem.map(|it| app.redactor.masked_problem(it.clone())),
            runs_today: runs.count_today(&RunOrigin::Route { name: name.clone() })?,
            daily_cap: route.as_ref().map_or(0, |it| it.daily_runs),
        });
    }
    let jobs = Jobs::new(app).list()?;
    let mut warnings: Vec<_> = zone.err().into_iter().chain(webhooks.problem).collect();
    let of_jobs = jobs.iter().filter(|it| it.next_run_at.is_some()).map(|it| &it.job.deliver);
    let of_routes = routes.iter().filter(|it| it.problem.is_none()).map(|it| &it.deliver);
    for problem in of_jobs.chain(of_routes).filter_map(|it| app.chat_apps.delivery_problem(it)) {
        if !warnings.contains(&problem) {
            warnings.push(problem);
        }
    }
    let store = app.database.store()?;
    Ok(Automations {
        gateway,
        time_zone: app.config.time_zone().iana_name().map(str::to_owned),
        jobs,
        subscriptions: Subscriptions::new(app).list()?,
        routes,
        runs: runs.list(max_runs)?,
        queued_runs: store.queued_runs()?,
        outbox: store.outbox_size()?,
        drops: store.drops()?,
        chats: app.chat_apps.configured_chats().iter().map(|(chat, _)| chat.to_string()).collect(),
        warnings,
    })
}
