//! Runs the calls of the `browser_*` tools.

use std::sync::Arc;
use std::time::Duration;

use hermes_config::keys::settings as key;
use hermes_protocol::{CallContext, Effect, Probed, ToolOutput, ToolScope};
use tokio::time::{Instant, timeout};

use super::actions::{Action, Direction, Request, probe_all};
use super::page::Browser;
use super::{Browsers, Slot, launch};
use crate::{Chord, Guard, Key, ToolHost, VisionRequest};

const START_TIMEOUT: Duration = Duration::from_secs(60);
const HISTORY_TIMEOUT: Duration = Duration::from_secs(5);
const NO_PAGE: &str = "No page is open; an idle browser closes. Call browser_navigate.";

#[derive(Clone)]
pub struct Driver {
    browsers: Browsers,
    tool_host: Arc<dyn ToolHost>,
}

impl Browsers {
    pub async fn probe(&self, tool_host: Arc<dyn ToolHost>) -> Vec<Probed> {
        let program = launch::find(&*tool_host).await;
        probe_all(&program.map(|_| Driver { browsers: self.clone(), tool_host }))
    }
}

impl Driver {
    pub async fn effects(&self, request: Request, scope: ToolScope<'_>) -> Vec<Effect> {
        let Request { action, prompt_text, .. } = request;
        let (addresses, typed) = match action {
            Action::Navigate { url } => (vec![url], None),
            Action::Type { text, .. } => (Vec::new(), Some(text)),
            Action::Press { key } => {
                let is_letter =
                    Chord::parse(&key).is_ok_and(|it| matches!(it.key, Key::Character(_)));
                (Vec::new(), Some(if is_letter { key } else { String::new() }))
            }
            Action::Click { .. } => (Vec::new(), Some(String::new())),
            _ => (Vec::new(), None),
        };
        let mut effects = vec![Effect::Browses { addresses }];
        let text = typed.into_iter().chain(prompt_text).reduce(|typed, answer| typed + &answer);
        if let Some(text) = text {
            let slot = self.browsers.slot(scope.session, &self.tool_host).await;
            let mut address = "about:blank".to_owned();
            if let Some(browser) = &slot.browser
                && let Ok(Ok(entry)) = timeout(HISTORY_TIMEOUT, browser.entry()).await
                && let Some(url) = entry["url"].as_str()
            {
                address = url.to_owned();
            }
            effects.push(Effect::Types { text, address });
        }
        effects
    }

    pub async fn call(&self, request: Request, context: &CallContext) -> ToolOutput {
        let mut slot = self.browsers.slot(&context.session, &self.tool_host).await;
        let limit = self.tool_host.config().get(key::BROWSER_COMMAND_TIMEOUT);
        let output = context.within(2 * START_TIMEOUT + limit, self.run(&request, &mut slot)).await;
        if let Some(browser) = &slot.browser {
            browser.tabs.state().answer = None;
        }
        let output = match request.action {
            Action::Screenshot { question } => {
                let question = question.unwrap_or_else(|| "What does this page show?".to_owned());
                VisionRequest::analyze_output(output, question, &*self.tool_host, context).await
            }
            _ => output,
        };
        slot.last_used = Instant::now();
        output
    }

    async fn run(&self, request: &Request, slot: &mut Slot) -> Result<ToolOutput, String> {
        let limit = self.tool_host.config().get(key::BROWSER_COMMAND_TIMEOUT);
        let guard = Guard::of(&*self.tool_host);
        let answer = request.prompt_text.clone();
        guard.refuse_secrets("the answer", answer.as_deref().unwrap_or_default())?;
        if slot.browser.as_ref().is_some_and(|browser| browser.tab().is_err()) {
            slot.close().await;
        }
        if let (Action::Navigate { url }, None) = (&request.action, &slot.browser) {
            // What would be refused anyway starts no browser.
            guard.route_to(&guard.url(url)?).await?;
            self.browsers.check_capacity()?;
            let started = timeout(START_TIMEOUT, Browser::start(self.tool_host.clone())).await;
            slot.browser = Some(started.map_err(|_| "The browser did not start in time.")??);
        }
        let browser = slot.browser.as_mut().ok_or(NO_PAGE)?;
        let accepts = request.accept_dialog.unwrap_or(answer.is_some());
        browser.tabs.state().answer = accepts.then(|| answer.unwrap_or_default());
        let Ok(result) = timeout(limit, act(browser, &request.action, &guard, limit / 2)).await
        else {
            if browser.recover().await {
                return Err(format!("Timed out after {} s; loading was stopped.", limit.as_secs()));
            }
            // A script that never ends would hold up every later call too.
            slot.close().await;
            return Err(format!(
                "Timed out after {} s, so the browser was closed. browser_navigate starts it again.",
                limit.as_secs()
            ));
        };
        let mut output = result.unwrap_or_else(ToolOutput::failed);
        let notes = browser.tabs.take_notes().into_iter().map(|note| format!("[{note}]\n"));
        output.text.insert_str(0, &notes.collect::<String>());
        Ok(output)
    }
}

async fn act(
    browser: &mut Browser,
    action: &Action,
    guard: &Guard,
    max_wait: Duration,
) -> Result<ToolOutput, String> {
    let before = browser.tab()?.session;
    let acted = match action {
        Action::Navigate { url } => browser.navigate(&guard.url(url)?).await,
        Action::Click { r#ref } => browser.click(r#ref).await,
        Action::Scroll { direction } => browser.scroll(*direction == Direction::Down).await,
        Action::Back {} => browser.back().await,
        Action::Press { key } => browser.press(&Chord::parse(key)?).await,
        Action::Type { r#ref, text } => {
            guard.refuse_secrets("the text", text)?;
            browser.fill(r#ref, text).await?;
            browser.settle(max_wait).await?;
            return Ok(ToolOutput::done(format!("Filled in {ref}.")));
        }
        Action::Snapshot { full } => {
            return browser.snapshot(*full == Some(true)).await.map(ToolOutput::done);
        }
        Action::Screenshot { .. } => {
            let blobs = vec![browser.screenshot().await?];
            return Ok(ToolOutput { blobs, ..ToolOutput::done(browser.heading().await?) });
        }
    };
    // A click or a key that closes its tab gets no reply, and has worked.
    if browser.tab()?.session == before {
        acted?;
    }
    browser.settle(max_wait).await?;
    browser.snapshot(false).await.map(ToolOutput::done)
}
