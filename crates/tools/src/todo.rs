//! `todo`: a chat's checklist.

use std::collections::HashSet;
use std::sync::Arc;

use hermes_app::{App, Transcripts, checklist_text};
use hermes_protocol::{
    CallContext, CallView, Effect, Probed, TodoItem, TodoStatus, Tool, ToolOutput, ToolScope,
    on_one_line,
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

const MAX_ITEMS: usize = 100;
const MAX_ID: usize = 64;
const MAX_CONTENT: usize = 500;

pub async fn probe(app: App) -> Vec<Probed> {
    vec![Probed::ready(Todo(app.transcripts.clone()))]
}

struct Todo(Arc<Transcripts>);

#[derive(Deserialize, JsonSchema)]
struct Input {
    todos: Option<Vec<Item>>,
    merge: Option<bool>,
}

#[derive(Deserialize, JsonSchema)]
struct Item {
    // Models write it as a number too.
    #[schemars(with = "String")]
    id: Value,
    content: Option<String>,
    #[schemars(with = "String", extend("enum" = ["pending", "in_progress", "completed", "cancelled"]))]
    status: Option<TodoStatus>,
}

impl Tool for Todo {
    type Input = Input;

    const NAME: &str = "todo";
    const DESCRIPTION: &str = "A checklist for 3+ steps, shown to the user. `todos` \
        replaces it, or with `merge` updates by id. No arguments reads it.";

    async fn effects(&self, _: &Input, _: ToolScope<'_>) -> Vec<Effect> {
        Vec::new()
    }

    async fn call(&self, input: Input, context: &CallContext) -> Result<ToolOutput, String> {
        let mut items = match input.todos.is_none() || input.merge == Some(true) {
            true => self.0.checklist_of(&context.session).map_err(|problem| problem.to_string())?,
            false => Vec::new(),
        };
        update(&mut items, input.todos.unwrap_or_default())
            .map_err(|why| format!("The list is as it was: {why}."))?;
        let text =
            if items.is_empty() { "The list is empty.".to_owned() } else { checklist_text(&items) };
        Ok(ToolOutput::done(text).with_view(CallView::Checklist { items }))
    }
}

fn update(items: &mut Vec<TodoItem>, given: Vec<Item>) -> Result<(), String> {
    let mut seen = HashSet::new();
    for Item { id, content, status } in given {
        let id = match id {
            Value::String(text) => text.trim().to_owned(),
            Value::Number(number) => number.to_string(),
            _ => String::new(),
        };
        if id.is_empty() || id.chars().count() > MAX_ID {
            return Err(format!("each `id` takes 1 to {MAX_ID} characters"));
        }
        if !seen.insert(id.clone()) {
            return Err(format!("the id {id} is there twice"));
        }
        let content = content.map(|it| on_one_line(&it));
        let content = content.filter(|it| !it.is_empty());
        if content.as_ref().is_some_and(|it| it.chars().count() > MAX_CONTENT) {
            return Err(format!("item {id} has more than {MAX_CONTENT} characters"));
        }
        if let Some(item) = items.iter_mut().find(|item| item.id == id) {
            item.content = content.unwrap_or(std::mem::take(&mut item.content));
            item.status = status.unwrap_or(item.status);
        } else if items.len() == MAX_ITEMS {
            return Err(format!("it takes {MAX_ITEMS} items at most"));
        } else {
            let content = content.ok_or_else(|| format!("the new item {id} has no `content`"))?;
            items.push(TodoItem { id, content, status: status.unwrap_or(TodoStatus::Pending) });
        }
    }
    Ok(())
}
