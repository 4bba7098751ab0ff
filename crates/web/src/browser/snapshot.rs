//! The page as a model reads it, with a ref for each thing that it can act on.

use std::collections::{HashMap, HashSet};

use hermes_protocol::Redact;
use serde_json::{Value, json};

use super::cdp::{BROWSER, list, text};
use super::events::Tab;
use super::outline::{self, Kind, Line};
use super::page::Browser;

const DEFAULT_BYTES: usize = 12_000;
const FULL_BYTES: usize = 90_000;
const MAX_LINE_BYTES: usize = 4000;
const MAX_FRAMES: usize = 10;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Element {
    /// The session of its tab, or of its frame if another process draws the frame.
    pub session: String,
    pub node: u64,
}

/// An element keeps its ref while its page lasts, and no ref is given twice.
#[derive(Default)]
pub struct Refs {
    page: (String, String),
    numbers: HashMap<Element, u64>,
    last: u64,
    /// By frame id.
    frame_sessions: HashMap<String, String>,
}

impl Refs {
    pub fn find(&mut self, tab: &Tab, name: &str) -> Option<Element> {
        self.follow(tab);
        let digits = name.trim_matches(|it: char| !it.is_ascii_digit()).parse::<u64>().ok()?;
        self.numbers.iter().find(|(_, number)| **number == digits).map(|(it, _)| it.clone())
    }

    /// The browser's own ids start again on another page.
    fn follow(&mut self, tab: &Tab) {
        let page = (tab.session.clone(), tab.document.clone());
        if self.page != page {
            *self = Self { page, last: self.last, ..Self::default() };
        }
    }

    fn number_of(&mut self, element: Element) -> u64 {
        *self.numbers.entry(element).or_insert_with(|| {
            self.last += 1;
            self.last
        })
    }
}

impl Browser {
    pub async fn heading(&self) -> Result<String, String> {
        let tab = self.tab()?;
        let entry = self.entry().await?;
        let [title, url] = ["title", "url"].map(|key| self.shortened(text(&entry[key])));
        let status = tab.status.filter(|status| *status >= 400);
        let status = status.map(|status| format!(" (HTTP {status})")).unwrap_or_default();
        Ok(format!("Page: {title}\nURL: {url}{status}"))
    }

    /// A page that is too long is given from where it is scrolled to, unless `is_full`.
    pub async fn snapshot(&mut self, is_full: bool) -> Result<String, String> {
        let tab = self.tab()?;
        self.refs.follow(&tab);
        let mut lines = self.frame_lines(&tab.session, None, 0).await?;
        let mut index = 0;
        let mut frames = 0;
        while index < lines.len() && frames < MAX_FRAMES {
            if lines[index].1.kind == Kind::Frame {
                // A frame that has vanished is left out, and the rest of the page is still read.
                let inner = self.inner_lines(&lines[index]).await.unwrap_or_default();
                lines.splice(index + 1..index + 1, inner);
                frames += 1;
            }
            index += 1;
        }
        let limit = if is_full { FULL_BYTES } else { DEFAULT_BYTES };
        let mut page = self.heading().await? + "\n";
        if !is_full && lines.iter().map(|(_, line)| line.text.len() + 12).sum::<usize>() > limit {
            let passed = self.scrolled_past().await?;
            let before = lines.len();
            lines.retain(|(session, line)| {
                *session != tab.session || line.node.is_none_or(|node| !passed.contains(&node))
            });
            if lines.len() < before {
                page += &format!("[{} lines are above.]\n", before - lines.len());
            }
        }
        let total = lines.len();
        for (index, (session, line)) in lines.into_iter().enumerate() {
            if page.len() > limit {
                let way = if is_full { "Scroll down" } else { "Scroll down, or ask with full" };
                return Ok(page + &format!("[{} lines are below. {way}.]", total - index));
            }
            page += &format!("{}- {}", "  ".repeat(line.depth), line.text);
            if let Some(node) = line.node.filter(|_| line.kind == Kind::Control) {
                page += &format!(" @e{}", self.refs.number_of(Element { session, node }));
            }
            page.push('\n');
        }
        Ok(page.trim_end().to_owned())
    }

    pub fn shortened(&self, text: &str) -> String {
        let mut text = self.tool_host.redactor().redact(text);
        if text.len() > MAX_LINE_BYTES {
            text.truncate(text.floor_char_boundary(MAX_LINE_BYTES));
            text.push('…');
        }
        text
    }

    /// Returns each line with the session that it belongs to.
    async fn frame_lines(
        &self,
        session: &str,
        frame: Option<&str>,
        depth: usize,
    ) -> Result<Vec<(String, Line)>, String> {
        let which = frame.map_or_else(|| json!({}), |frame| json!({ "frameId": frame }));
        let tree = self.cdp.call(session, "Accessibility.getFullAXTree", which).await?;
        let lines = outline::lines(list(&tree["nodes"]), depth, &|text| self.shortened(text));
        Ok(lines.into_iter().map(|line| (session.to_owned(), line)).collect())
    }

    async fn inner_lines(
        &mut self,
        (session, line): &(String, Line),
    ) -> Result<Vec<(String, Line)>, String> {
        let owner = json!({ "backendNodeId": line.node });
        let owner = self.cdp.call(session, "DOM.describeNode", owner).await?;
        let frame = text(&owner["node"]["frameId"]);
        let depth = line.depth + 1;
        if !owner["node"]["contentDocument"].is_null() {
            return self.frame_lines(session, Some(frame), depth).await;
        }
        if !self.refs.frame_sessions.contains_key(frame) {
            let target = json!({ "targetId": frame, "flatten": true });
            let attached = self.cdp.call(BROWSER, "Target.attachToTarget", target).await?;
            self.refs.frame_sessions.insert(frame.into(), text(&attached["sessionId"]).into());
        }
        self.frame_lines(&self.refs.frame_sessions[frame], None, depth).await
    }

    /// The nodes that lie wholly above the window.
    async fn scrolled_past(&self) -> Result<HashSet<u64>, String> {
        let layout = json!({ "computedStyles": [] });
        let layout = self.call("DOMSnapshot.captureSnapshot", layout).await?;
        let document = &layout["documents"][0];
        let top = document["scrollOffsetY"].as_f64().unwrap_or_default();
        let is_above = |bounds: &Value| {
            bounds[1].as_f64().zip(bounds[3].as_f64()).is_some_and(|(y, height)| y + height < top)
        };
        let boxes = &document["layout"];
        let ids = &document["nodes"]["backendNodeId"];
        let boxes = list(&boxes["nodeIndex"]).iter().zip(list(&boxes["bounds"]));
        let above = boxes.filter(|(_, bounds)| is_above(bounds));
        Ok(above.filter_map(|(index, _)| ids[index.as_u64()? as usize].as_u64()).collect())
    }
}
