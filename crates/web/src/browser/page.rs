//! One running browser: starting it, moving between pages, and waiting for them.

use std::net::Ipv4Addr;
use std::sync::Arc;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use hermes_protocol::Blob;
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::time::{Instant, sleep, timeout, timeout_at};
use url::Url;

use super::cdp::{BROWSER, Cdp, GONE, text};
use super::events::{Tab, Tabs};
use super::launch::{self, Process, Started};
use super::proxy;
use super::snapshot::Refs;
use crate::ToolHost;

const POLL_INTERVAL: Duration = Duration::from_millis(25);
/// A page that polls a server is never done.
const SCRIPT_TIMEOUT: Duration = Duration::from_secs(3);
/// Gives a page's handlers time for delayed work. The wait is ours, since the page's timers may be
/// off.
const HANDLER_WAIT: Duration = Duration::from_millis(100);

pub struct Browser {
    pub cdp: Cdp,
    pub tabs: Tabs,
    pub refs: Refs,
    pub tool_host: Arc<dyn ToolHost>,
    process: Process,
}

impl Browser {
    pub async fn start(tool_host: Arc<dyn ToolHost>) -> Result<Self, String> {
        let no_proxy = |error| format!("The browser's proxy did not start: {error}.");
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.map_err(no_proxy)?;
        let proxy = format!("socks5://{}", listener.local_addr().map_err(no_proxy)?);
        let Started { mut process, outgoing, incoming } = launch::start(&*tool_host).await?;
        let cdp = Cdp::new(outgoing);
        let tabs = Tabs::new(tool_host.redactor().clone());
        process.tasks.spawn(proxy::serve(listener, tool_host.clone(), tabs.clone()));
        let replier = cdp.clone();
        let follower = tabs.clone();
        let on_event = move |event: &Value| follower.on_event(&replier, event);
        process.tasks.spawn(cdp.clone().listen(incoming, on_event));

        // Without the second key, Chromium would reach this machine around the proxy.
        let options = json!({ "proxyServer": proxy, "proxyBypassList": "<-loopback>" });
        let context = match cdp.call(BROWSER, "Target.createBrowserContext", options).await {
            Ok(mut created) => created["browserContextId"].take(),
            Err(_) if cdp.is_gone() => return Err(process.failure().await),
            Err(why) => return Err(why),
        };
        tabs.state().context = text(&context).to_owned();
        let deny =
            json!({ "behavior": "deny", "browserContextId": context, "eventsEnabled": true });
        cdp.call(BROWSER, "Browser.setDownloadBehavior", deny).await?;
        let attach = json!({ "autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true });
        cdp.call(BROWSER, "Target.setAutoAttach", attach).await?;
        let blank = json!({ "url": "about:blank", "browserContextId": context });
        cdp.call(BROWSER, "Target.createTarget", blank).await?;
        while tabs.current().is_none() && !cdp.is_gone() {
            sleep(POLL_INTERVAL).await;
        }
        tracing::info!("Started a browser");
        Ok(Self { cdp, tabs, refs: Refs::default(), tool_host, process })
    }

    pub async fn close(self) {
        self.cdp.send(BROWSER, "Browser.close", json!({}));
        self.process.end().await;
        tracing::info!("Closed a browser");
    }

    pub fn tab(&self) -> Result<Tab, String> {
        let usable = |tab: &Tab| !tab.has_crashed && !self.cdp.is_gone();
        self.tabs.current().filter(usable).ok_or_else(|| GONE.to_owned())
    }

    /// A call to the tab in use.
    pub async fn call(&self, method: &str, params: Value) -> Result<Value, String> {
        self.cdp.call(&self.tab()?.session, method, params).await
    }

    /// The `title` and `url` of the page, or of the one that is on its way.
    pub async fn entry(&self) -> Result<Value, String> {
        let history = self.call("Page.getNavigationHistory", json!({})).await?;
        Ok(history["entries"][history["currentIndex"].as_u64().unwrap_or(0) as usize].clone())
    }

    /// Stops a load, and says whether the page then answers.
    pub async fn recover(&self) -> bool {
        let stop = async {
            self.call("Page.stopLoading", json!({})).await?;
            self.call("Runtime.evaluate", json!({ "expression": "0" })).await
        };
        matches!(timeout(SCRIPT_TIMEOUT, stop).await, Ok(Ok(_)))
    }

    pub async fn navigate(&self, url: &Url) -> Result<(), String> {
        let reply = self.call("Page.navigate", json!({ "url": url.as_str() })).await?;
        match text(&reply["errorText"]) {
            // An error page with no body is still an answer, and the snapshot gives its status.
            "" | "net::ERR_HTTP_RESPONSE_CODE_FAILURE" => Ok(()),
            _ if reply["isDownload"] == true => {
                Err("It is a file, not a page; web_extract may be able to read it.".to_owned())
            }
            // The proxy has left a note with the true cause.
            "net::ERR_SOCKS_CONNECTION_FAILED" => Err("The page did not load.".to_owned()),
            error => Err(format!("The page did not load: {error}.")),
        }
    }

    /// Going back from the first page of a popup closes it, and returns to the tab before.
    pub async fn back(&self) -> Result<(), String> {
        let history = self.call("Page.getNavigationHistory", json!({})).await?;
        let index = history["currentIndex"].as_u64().and_then(|it| (it as usize).checked_sub(1));
        let earlier = index.map(|index| &history["entries"][index]);
        if let Some(entry) = earlier.filter(|entry| entry["url"] != "about:blank") {
            let entry = json!({ "entryId": entry["id"] });
            return self.call("Page.navigateToHistoryEntry", entry).await.map(drop);
        }
        let closed = {
            let open = &mut self.tabs.state().open;
            let has_another = open.len() > 1;
            open.pop_if(|_| has_another).ok_or("There is no earlier page.")?
        };
        self.cdp.call(BROWSER, "Target.closeTarget", json!({ "targetId": closed.target })).await?;
        self.call("Page.bringToFront", json!({})).await.map(drop)
    }

    /// Waits for the loads and requests that an action started, for up to `max_wait`.
    pub async fn settle(&self, max_wait: Duration) -> Result<(), String> {
        let began = Instant::now();
        loop {
            let before = self.tab()?;
            let let_handlers_run = async {
                self.progress().await;
                sleep(HANDLER_WAIT).await;
                self.progress().await
            };
            let seen = timeout_at(began + max_wait, let_handlers_run).await.unwrap_or_default();
            let tab = self.tab()?;
            // A new tab begins to load before its events reach us.
            let is_opening = seen[1] == "about:blank"
                && self.entry().await.is_ok_and(|entry| text(&entry["url"]).starts_with("http"));
            let is_loading = tab.is_loading || is_opening || seen[0] == "loading";
            let is_new = (&tab.session, &tab.document) != (&before.session, &before.document);
            let is_fetching = !before.requests.is_empty() || !tab.requests.is_empty();
            let may_go_on = is_fetching || seen.is_null() || self.tabs.state().awaited > 0;
            if !(is_new || is_loading || may_go_on && began.elapsed() < SCRIPT_TIMEOUT) {
                break;
            }
            if began.elapsed() >= max_wait {
                self.tabs.note("The page is still loading.".to_owned());
                break;
            }
        }
        let mut state = self.tabs.state();
        state.awaited = 0;
        state.open.iter_mut().for_each(|tab| tab.requests.clear());
        Ok(())
    }

    /// The page's ready state and address, once its handlers have run. Null if it goes meanwhile.
    async fn progress(&self) -> Value {
        let ask =
            json!({ "expression": "[document.readyState, location.href]", "returnByValue": true });
        let reply = self.call("Runtime.evaluate", ask).await;
        reply.map(|mut reply| reply["result"]["value"].take()).unwrap_or_default()
    }

    pub async fn screenshot(&self) -> Result<Blob, String> {
        let shot = self.call("Page.captureScreenshot", json!({ "format": "png" })).await?;
        let bytes = BASE64_STANDARD.decode(text(&shot["data"])).map_err(|it| it.to_string())?;
        Ok(Blob { mime_type: "image/png".to_owned(), bytes })
    }
}
