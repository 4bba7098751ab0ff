//! Keeps one chat app connected, as the config says.

use std::time::{Duration, Instant};

use hermes_config::Bot;
use hermes_messaging::Inbox;
use hermes_protocol::{LogError, Platform, Problem, ServiceState};

use crate::Gateway;

const MIN_BACKOFF: Duration = Duration::from_secs(1);
const MAX_BACKOFF: Duration = Duration::from_secs(60);
const SERVERS_TIMEOUT: Duration = Duration::from_secs(15);

pub async fn keep_connected(gateway: &Gateway, platform: Platform, inbox: &Inbox<'_>) {
    loop {
        let bot = wanted(gateway, platform);
        let state = bot.clone().map(|bot| match bot {
            Ok(_) => ServiceState::Starting,
            Err(problem) => ServiceState::Failed { problem },
        });
        gateway.report(platform.key(), state);
        let is_usable = matches!(bot, Some(Ok(_)));
        tokio::select! {
            () = listen(gateway, platform, inbox), if is_usable => {}
            () = gateway.until_changed(&bot, || wanted(gateway, platform)) => {}
        }
    }
}

fn wanted(gateway: &Gateway, platform: Platform) -> Option<Result<Bot, Problem>> {
    Some(gateway.app.config.current().chat_app(platform)?.and_then(|settings| {
        if settings.users.is_empty() {
            let variable = platform.variable("ALLOWED_USERS");
            return Err(Problem::ChatAppNoUsers { platform: platform.to_string(), variable });
        }
        Ok(settings.bot)
    }))
}

async fn listen(gateway: &Gateway, platform: Platform, inbox: &Inbox<'_>) {
    // Messages sent while the gateway was down arrive at once, and should find the servers' tools
    // ready.
    let settled = tokio::time::timeout(SERVERS_TIMEOUT, gateway.app.servers.settled()).await;
    settled.log_error("wait for the MCP servers to start");
    let mut backoff = MIN_BACKOFF;
    loop {
        let began = Instant::now();
        let ended =
            async { gateway.app.chat_apps.messenger(platform)?.app.listen(inbox).await }.await;
        if began.elapsed() > MAX_BACKOFF {
            backoff = Duration::ZERO;
        }
        if let Err(problem) = ended {
            if let Problem::ChatAppLimiting { seconds, .. } = problem {
                backoff = Duration::from_secs(seconds.min(24 * 3600));
            }
            gateway.report(platform.key(), Some(ServiceState::Failed { problem }));
        }
        tokio::time::sleep(backoff).await;
        backoff = (backoff * 2).clamp(MIN_BACKOFF, MAX_BACKOFF);
    }
}
