//! `hermes mcp install` and `hermes mcp runtime`.

use hermes_app::App;
use hermes_protocol::{Problem, Runtime, SandboxUnavailableReason, Secret, SetupRequest};

use super::card::{self, CardMode, CardOutcome};
use super::search;
use crate::arguments::InstallArguments;
use crate::{Failure, Outcome, interruptible, output, prompts};

pub async fn run(app: &App, arguments: InstallArguments) -> Outcome {
    let InstallArguments { name, account, set, yes, sandbox, no_sandbox } = arguments;
    let request = if let Some(account) = account {
        SetupRequest::Account { name, account }
    } else if hermes_app::is_install_link(&name) {
        prompts::require("A link is added only through its card.")?;
        SetupRequest::Link { url: name }
    } else if hermes_app::is_bundle(&name)
        || app.config.resolve(&name).is_file() && name.contains('.')
    {
        SetupRequest::Bundle { path: name }
    } else if name.contains('/') {
        search::refresh(app, false).await?;
        SetupRequest::Registry { name }
    } else {
        SetupRequest::Catalog { name }
    };
    let is_link = matches!(request, SetupRequest::Link { .. });
    let is_unreviewed =
        matches!(request, SetupRequest::Bundle { .. } | SetupRequest::Registry { .. });
    let id = app.setups.open(request)?;
    if sandbox || no_sandbox {
        app.setups.confine(id, sandbox)?;
        if sandbox && app.setups.get(id)?.is_confined.is_none() {
            return Err(Failure::Plain(format!(
                "this server's card has no sandbox to offer: {}, and only if it comes from a bundle \
                 or the registry and the system has a sandbox",
                SandboxUnavailableReason::Remote
            )));
        }
    }
    if is_unreviewed && !yes && !prompts::available() {
        output::remark(&hermes_wording::setup::plan(&app.setups.get(id)?));
        prompts::require("Give --yes to install what is shown above.")?;
    }
    let values = set.into_iter().map(|(name, value)| (name, Secret::new(value))).collect();
    let mode = match (yes && !is_link, prompts::available()) {
        (true, _) => CardMode::Yes,
        (false, true) => CardMode::Install,
        (false, false) => CardMode::Script,
    };
    match card::run(app, id, mode, values).await? {
        CardOutcome::Saved => Ok(()),
        CardOutcome::Cancelled => Err(Failure::Plain("cancelled; nothing was saved".into())),
    }
}

/// Offers the runtime that `problem` says is missing. Returns whether it is there now.
pub async fn mend(app: &App, problem: &Problem, mode: CardMode) -> Outcome<bool> {
    let Some(missing) = Runtime::missing_in(problem) else { return Ok(false) };
    let question = format!("It needs {}. Install a copy in Hermes' home?", missing.product());
    let agrees = match mode {
        CardMode::Yes => true,
        CardMode::Script => false,
        CardMode::Ask | CardMode::Install => prompts::confirm(&question)?,
    };
    if agrees {
        runtime(app, missing).await?;
    }
    Ok(agrees)
}

pub async fn runtime(app: &App, runtime: Runtime) -> Outcome {
    let product = runtime.product();
    interruptible(app.runtimes.install(runtime, output::download_progress(product))).await??;
    output::line(&format!("{product} is in Hermes' home. Servers use it if the system has none."));
    Ok(())
}
