//! A chat's calls and results in the protocol's words.

use std::collections::HashMap;
use std::path::PathBuf;

use hermes_protocol::{
    CallId, CallView, ChatEvent, FileDiff, InnerCall, Message, Question, RUN_SCRIPT, Session,
    TodoItem, TodoStatus, ToolCall, ToolOutcome, ToolResult, shortened,
};
use hermes_wording::questions;
use serde_json::{Value, json};

use crate::plain;

const SUBJECT_CHARACTERS: usize = 120;
const RESULT_CHARACTERS: usize = 20_000;

pub struct Updates {
    folder: PathBuf,
    titles: HashMap<CallId, Value>,
}

pub fn chunk(kind: &str, text: &str) -> Value {
    json!({"sessionUpdate": kind, "content": {"type": "text", "text": text}})
}

impl Updates {
    pub fn new(session: &Session) -> Self {
        Self { folder: session.options.folder.clone().into(), titles: HashMap::new() }
    }

    pub fn of_event(&mut self, event: &ChatEvent) -> Vec<Value> {
        match event {
            ChatEvent::Saved { saved } => self.of_saved(&saved.message),
            ChatEvent::CallStarted { call } => {
                let announced = self.announce_inner(call.inner.as_deref());
                announced.into_iter().chain([update(&call.call_id, "in_progress", None)]).collect()
            }
            ChatEvent::CallChanged { call } => match &call.view {
                Some(CallView::Terminal { output, .. }) => {
                    vec![update(&call.call_id, "in_progress", Some(vec![quoted(output)]))]
                }
                _ => Vec::new(),
            },
            _ => Vec::new(),
        }
    }

    /// What was said is not among them, since it has been streamed.
    pub fn of_saved(&mut self, message: &Message) -> Vec<Value> {
        match message {
            Message::Assistant(reply) => reply.calls().map(|call| self.announce(call)).collect(),
            Message::Tool(result) => {
                let announced = self.announce_inner(result.inner.as_deref());
                announced.into_iter().chain(self.of_result(result)).collect()
            }
            Message::Note { note } => {
                let words = plain(&hermes_wording::turns::note(note));
                vec![chunk("agent_message_chunk", &format!("\n\n{words}\n\n"))]
            }
            Message::User { .. } => Vec::new(),
        }
    }

    /// The call that a request for permission shows. `None` if the protocol has no such question.
    pub fn of_question(&self, question: &Question) -> Option<Value> {
        match question {
            Question::Approval { call_id, tool, concern, .. } => {
                // A sub-agent's call has not been announced, nor has a script's.
                let mut call =
                    self.titles.get(call_id).cloned().unwrap_or(json!({"title": tool.name}));
                let files = concern.iter().flat_map(|it| &it.preview).flat_map(CallView::files);
                let why = quoted(&questions::for_client(question));
                call["content"] =
                    [why].into_iter().chain(files.flat_map(|it| self.diffs(it))).collect();
                call["toolCallId"] = json!(call_id);
                Some(call)
            }
            Question::ModelLimit { problem } => Some(json!({
                "toolCallId": "model-limit",
                "title": questions::ONE_MORE_REQUEST,
                "content": [quoted(&questions::model_limit(problem))],
            })),
            _ => None,
        }
    }

    /// No reply has announced a script's call, so its start does, or else its result.
    fn announce_inner(&mut self, inner: Option<&InnerCall>) -> Option<Value> {
        let call = &inner.filter(|it| !self.titles.contains_key(&it.call.id))?.call;
        let mut shown = self.announce(call);
        shown["title"] = format!("↳ {}", shown["title"].as_str().unwrap_or_default()).into();
        Some(shown)
    }

    fn announce(&mut self, call: &ToolCall) -> Value {
        let arguments: Value = serde_json::from_str(&call.arguments).unwrap_or_default();
        let own = call.tool.as_ref().filter(|it| it.is_built_in()).map(|it| it.name.as_str());
        let kind = match own.unwrap_or_default() {
            "read_file" | "skill_view" => "read",
            "write_file" | "patch" => "edit",
            "search_files" | "session_search" => "search",
            "terminal" | "process" | RUN_SCRIPT => "execute",
            name if name.starts_with("web_") || name.starts_with("browser_") => "fetch",
            _ => "other",
        };
        let subject = ["command", "path", "pattern", "query", "url"]
            .iter()
            .find_map(|it| arguments[it].as_str());
        let subject =
            hermes_protocol::visible(&shortened(subject.unwrap_or_default(), SUBJECT_CHARACTERS));
        let mut shown = json!({"title": format!("{} {subject}", call.name).trim_end(), "kind": kind, "rawInput": arguments});
        if let Some(path) = arguments["path"].as_str().filter(|_| own.is_some()) {
            shown["locations"] = json!([{"path": self.folder.join(path)}]);
        }
        self.titles.insert(call.id.clone(), shown.clone());
        shown["sessionUpdate"] = "tool_call".into();
        shown["toolCallId"] = json!(call.id);
        shown
    }

    fn of_result(&self, result: &ToolResult) -> Vec<Value> {
        let status = if result.outcome == ToolOutcome::Done { "completed" } else { "failed" };
        let files = result.view.iter().flat_map(CallView::files);
        let mut content: Vec<_> = files.flat_map(|it| self.diffs(it)).collect();
        if content.is_empty() {
            content.push(quoted(&shortened(&result.text, RESULT_CHARACTERS)));
        }
        let mut all = vec![update(&result.call_id, status, Some(content))];
        if let Some(CallView::Checklist { items }) = &result.view {
            let kept = items.iter().filter(|it| it.status != TodoStatus::Cancelled);
            let entry = |it: &TodoItem| json!({"content": it.content, "status": it.status, "priority": "medium"});
            all.push(
                json!({"sessionUpdate": "plan", "entries": kept.map(entry).collect::<Vec<_>>()}),
            );
        }
        all
    }

    /// One for each hunk, since a chat keeps only the lines around a change.
    fn diffs(&self, file: &FileDiff) -> Vec<Value> {
        let diff = |hunk: &str| {
            let side = |sign: char| -> String {
                hunk.split_inclusive('\n')
                    .skip(1)
                    .filter_map(|it| it.strip_prefix([' ', sign]))
                    .collect()
            };
            let old = Some(side('-')).filter(|it| !it.is_empty());
            json!({"type": "diff", "path": self.folder.join(&file.path), "oldText": old, "newText": side('+')})
        };
        let starts: Vec<_> = file.hunks.match_indices("\n@@ ").map(|(at, _)| at + 1).collect();
        let bounds = [&[0], &starts[..], &[file.hunks.len()]].concat();
        bounds.windows(2).map(|it| diff(&file.hunks[it[0]..it[1]])).collect()
    }
}

fn update(call: &CallId, status: &str, content: Option<Vec<Value>>) -> Value {
    json!({"sessionUpdate": "tool_call_update", "toolCallId": call, "status": status, "content": content})
}

/// Editors draw Markdown, and what a tool returns must stay text.
fn quoted(text: &str) -> Value {
    let longest = text.split(|it| it != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    json!({"type": "content", "content": {"type": "text", "text": format!("{fence}\n{text}\n{fence}")}})
}
