//! Checks the webhook listener's settings and each of its routes, as the gateway would read them.

use hermes_config::Config;

use super::{Finding, Health, IN_CONFIG, Subject};

pub(super) fn check(config: &Config) -> Vec<Finding> {
    let settings = config.webhooks();
    if let Some(problem) = &settings.problem {
        return vec![Subject("webhooks", "listener").has(Health::Failed, problem, IN_CONFIG)];
    }
    let health = if settings.enabled { Health::Failed } else { Health::Warning };
    let findings = settings.routes.iter().map(|(name, route)| match route {
        Ok(_) => Subject("webhooks", name).ok("its settings are complete"),
        Err(problem) => Subject("webhooks", name).has(health, problem, IN_CONFIG),
    });
    findings.collect()
}
