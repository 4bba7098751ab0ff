//! `todo`: a chat's checklist. It is the last one in the transcript, so it follows a restart, a
//! branch and `/undo`.

use std::collections::HashSet;

use async_trait::async_trait;
use hermes_protocol::{
    BuiltIn, CallContext, CallView, Effect, Message, Place, Problem, SessionId, TodoItem,
    TodoStatus, ToolOutput, ToolResult, ToolSpec, arguments_as, on_one_line,
};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::App;

const MOST_ITEMS: usize = 100;
const LONGEST_ID: usize = 64;
const LONGEST_CONTENT: usize = 500;
/// How much of the list a summary takes in.
const SUMMARY_CHARACTERS: usize = 2000;

pub struct Todo(pub App);

#[derive(Deserialize)]
struct Arguments {
    todos: Option<Vec<Given>>,
    merge: Option<bool>,
}

#[derive(Deserialize)]
struct Given {
    /// Models write it as a number too.
    id: Value,
    content: Option<String>,
    status: Option<TodoStatus>,
}

impl App {
    fn checklist_of(&self, session: &SessionId) -> Result<Vec<TodoItem>, Problem> {
        let (store, mut last) = (self.store()?, None);
        store.backwards(session, None, |saved| {
            if let Message::Tool(ToolResult { view: Some(CallView::Checklist { items }), .. }) =
                &saved.message
            {
                last = Some(items.clone());
            }
            last.is_none()
        })?;
        Ok(last.unwrap_or_default())
    }

    /// What a summary ends with, so that open work does not hang on how well it was written.
    pub(crate) fn open_todos(&self, session: &SessionId) -> Result<String, Problem> {
        let mut items = self.checklist_of(session)?;
        items.retain(|item| matches!(item.status, TodoStatus::Pending | TodoStatus::InProgress));
        if items.is_empty() {
            return Ok(String::new());
        }
        let list: String = listed(&items).chars().take(SUMMARY_CHARACTERS).collect();
        Ok(format!("\n\nOpen items at this point (`todo` gives the whole list):\n{list}"))
    }
}

impl Todo {
    fn run(&self, arguments: &Map<String, Value>, chat: &SessionId) -> Result<ToolOutput, String> {
        let Arguments { todos, merge } = arguments_as(arguments)?;
        let mut items = match todos.is_none() || merge == Some(true) {
            true => self.0.checklist_of(chat).map_err(|problem| problem.to_string())?,
            false => Vec::new(),
        };
        update(&mut items, todos.unwrap_or_default())
            .map_err(|why| format!("The list is as it was: {why}."))?;
        let text = if items.is_empty() { "The list is empty.".to_owned() } else { listed(&items) };
        Ok(ToolOutput::done(text).with_view(CallView::Checklist { items }))
    }
}

fn update(items: &mut Vec<TodoItem>, given: Vec<Given>) -> Result<(), String> {
    let mut seen = HashSet::new();
    for Given { id, content, status } in given {
        let id = match id {
            Value::String(text) => text.trim().to_owned(),
            Value::Number(number) => number.to_string(),
            _ => String::new(),
        };
        if id.is_empty() || id.chars().count() > LONGEST_ID {
            return Err(format!("each `id` takes 1 to {LONGEST_ID} characters"));
        }
        if !seen.insert(id.clone()) {
            return Err(format!("the id {id} is there twice"));
        }
        let content = content.map(|it| on_one_line(&it));
        let content = content.filter(|it| !it.is_empty());
        if content.as_ref().is_some_and(|it| it.chars().count() > LONGEST_CONTENT) {
            return Err(format!("item {id} has more than {LONGEST_CONTENT} characters"));
        }
        if let Some(item) = items.iter_mut().find(|item| item.id == id) {
            item.content = content.unwrap_or(std::mem::take(&mut item.content));
            item.status = status.unwrap_or(item.status);
        } else if items.len() == MOST_ITEMS {
            return Err(format!("it takes {MOST_ITEMS} items at most"));
        } else {
            let content = content.ok_or_else(|| format!("the new item {id} has no `content`"))?;
            items.push(TodoItem { id, content, status: status.unwrap_or(TodoStatus::Pending) });
        }
    }
    Ok(())
}

fn listed(items: &[TodoItem]) -> String {
    let line = |TodoItem { id, content, status }: &TodoItem| {
        format!("- {id} [{}] {content}", json!(status).as_str().unwrap_or_default())
    };
    items.iter().map(line).collect::<Vec<_>>().join("\n")
}

#[async_trait]
impl BuiltIn for Todo {
    fn spec(&self) -> ToolSpec {
        let item = json!({
            "type": "object",
            "properties": {
                "id": {"type": "string"},
                "content": {"type": "string"},
                "status": {
                    "type": "string",
                    "enum": ["pending", "in_progress", "completed", "cancelled"],
                },
            },
            "required": ["id", "status"],
        });
        ToolSpec {
            name: "todo".to_owned(),
            description: "Your checklist for work of three steps or more, shown to the user. \
                          `todos` replaces it, or with `merge` updates it by id. No arguments \
                          reads it."
                .to_owned(),
            input_schema: json!({
                "type": "object",
                "properties": {"todos": {"type": "array", "items": item}, "merge": {"type": "boolean"}},
            }),
        }
    }

    fn is_read_only(&self) -> bool {
        false
    }

    async fn effects(&self, _: &Map<String, Value>, _: Place<'_>) -> Vec<Effect> {
        Vec::new()
    }

    async fn call(&self, arguments: Map<String, Value>, context: &CallContext) -> ToolOutput {
        self.run(&arguments, &context.session).unwrap_or_else(ToolOutput::failed)
    }
}
