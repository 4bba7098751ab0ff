//! What the browser's events say about its tabs. Dialogs are answered here, the moment they open.

use std::collections::HashSet;
use std::sync::Arc;

use hermes_protocol::Redact;
use hermes_secrets::Redactor;
use parking_lot::{Mutex, MutexGuard};
use serde_json::{Value, json};

use super::cdp::{BROWSER, Cdp, text};

const MAX_NOTES: usize = 8;
const MAX_TABS: usize = 8;
const NOTE_CHARACTERS: usize = 500;

#[derive(Clone)]
pub struct Tabs {
    state: Arc<Mutex<State>>,
    redactor: Redactor,
}

#[derive(Default)]
pub struct State {
    /// The browser context whose requests pass the guard.
    pub context: String,
    /// The last tab is the one in use.
    pub open: Vec<Tab>,
    /// What to answer a page's question with. With none, it is dismissed.
    pub answer: Option<String>,
    /// The tabs that a page has asked for and that have not appeared yet.
    pub awaited: usize,
    notes: Vec<String>,
}

#[derive(Clone, Default)]
pub struct Tab {
    pub session: String,
    /// Also the id of its main frame.
    pub target: String,
    /// Changes with each page that it loads.
    pub document: String,
    pub status: Option<u64>,
    pub is_loading: bool,
    pub has_crashed: bool,
    /// The script requests that have not finished.
    pub requests: HashSet<String>,
}

impl Tabs {
    pub fn new(redactor: Redactor) -> Self {
        Self { state: Arc::default(), redactor }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock()
    }

    pub fn current(&self) -> Option<Tab> {
        self.state().open.last().cloned()
    }

    /// Adds a note to the next result.
    pub fn note(&self, text: String) {
        let text = self.redactor.redact(&text).chars().take(NOTE_CHARACTERS).collect();
        let notes = &mut self.state().notes;
        if notes.len() < MAX_NOTES && !notes.contains(&text) {
            notes.push(text);
        }
    }

    pub fn take_notes(&self) -> Vec<String> {
        std::mem::take(&mut self.state().notes)
    }

    pub fn on_event(&self, cdp: &Cdp, event: &Value) {
        let session = text(&event["sessionId"]);
        let params = &event["params"];
        match text(&event["method"]) {
            "Target.attachedToTarget" => self.attached(cdp, params),
            "Target.detachedFromTarget" => {
                self.state().open.retain(|tab| tab.session != params["sessionId"]);
            }
            "Page.windowOpen" => self.state().awaited += 1,
            "Page.javascriptDialogOpening" => self.answer_dialog(cdp, session, params),
            "Page.fileChooserOpened" => self.note("Files cannot be uploaded.".to_owned()),
            "Browser.downloadWillBegin" => self.note(format!(
                "The browser saves no downloads. web_extract may be able to read {}",
                text(&params["url"])
            )),
            method => {
                if let Some(tab) = self.state().open.iter_mut().find(|tab| tab.session == session) {
                    tab.follow(method, params);
                }
            }
        }
    }

    /// A new tab is held until it is told to run, so no dialog opens before we listen.
    fn attached(&self, cdp: &Cdp, params: &Value) {
        let session = text(&params["sessionId"]);
        let info = &params["targetInfo"];
        let mut state = self.state();
        if info["type"] == "page" && info["browserContextId"] == state.context {
            cdp.send(session, "Page.enable", json!({}));
            cdp.send(session, "Network.enable", json!({}));
            cdp.send(session, "Page.setInterceptFileChooserDialog", json!({ "enabled": true }));
            let is_popup = !state.open.is_empty();
            let session = session.to_owned();
            let target = text(&info["targetId"]).to_owned();
            state.open.push(Tab { session, target, ..Tab::default() });
            state.awaited = state.awaited.saturating_sub(1);
            if state.open.len() > MAX_TABS {
                let oldest = state.open.remove(0).target;
                cdp.send(BROWSER, "Target.closeTarget", json!({ "targetId": oldest }));
            }
            drop(state);
            if is_popup {
                self.note("A new tab opened. browser_back returns from it.".to_owned());
            }
        }
        cdp.send(session, "Runtime.runIfWaitingForDebugger", json!({}));
    }

    fn answer_dialog(&self, cdp: &Cdp, session: &str, params: &Value) {
        let message = text(&params["message"]);
        let answer = self.state().answer.clone();
        let is_question = matches!(text(&params["type"]), "confirm" | "prompt");
        if is_question && answer.is_none() {
            self.note(format!(
                "A dialog was dismissed. To accept it, act again with accept_dialog. It asked: {message}"
            ));
        } else if !message.is_empty() {
            self.note(format!("A dialog was accepted. It said: {message}"));
        }
        let accept = !is_question || answer.is_some();
        let answer = answer.filter(|it| !it.is_empty());
        let typed = answer.as_deref().unwrap_or(text(&params["defaultPrompt"]));
        let reply = json!({ "accept": accept, "promptText": typed });
        cdp.send(session, "Page.handleJavaScriptDialog", reply);
    }
}

impl Tab {
    fn follow(&mut self, method: &str, params: &Value) {
        let is_main = params["frameId"] == self.target;
        let request = text(&params["requestId"]);
        match method {
            "Page.frameStartedLoading" if is_main => self.is_loading = true,
            "Page.frameStoppedLoading" if is_main => self.is_loading = false,
            "Page.frameNavigated" if params["frame"]["id"] == self.target => {
                self.document = text(&params["frame"]["loaderId"]).to_owned();
                self.requests.clear();
            }
            "Network.requestWillBeSent" if matches!(text(&params["type"]), "XHR" | "Fetch") => {
                self.requests.insert(request.to_owned());
            }
            "Network.responseReceived" if is_main && params["type"] == "Document" => {
                self.status = params["response"]["status"].as_u64();
            }
            "Network.loadingFinished" | "Network.loadingFailed" => {
                self.requests.remove(request);
            }
            "Inspector.targetCrashed" => self.has_crashed = true,
            _ => {}
        }
    }
}
