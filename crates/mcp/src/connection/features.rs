//! What a server offers: tools, resources and prompts.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use futures::future::join_all;
use hermes_protocol::{
    AppPage, CallView, Field, FieldKind, JsonText, LogError, Problem, PromptCommand, Resource,
    ToolOutcome, ToolOutput,
};
use rmcp::ServiceError;
use serde_json::{Map, Value, json};
use tokio::time::timeout;

use super::calls::Origin;
use super::list_page::ListPage;
use super::requests::NoResult;
use super::{Connection, failure, tasks, wire};
use crate::apps;
use crate::content::{self, Content, items, string};
use crate::listing::{INSTRUCTIONS, Listing, NEEDS_TASK, SKILLS, ServerTool, clean_strings};
use crate::names::command_prefix;
use crate::supervisor::Change;
use crate::utility::Utility;

const MAX_PAGES: usize = 200;
const MAX_ITEMS: usize = 10_000;
const MAX_LIST_MIB: usize = 16;
const MAX_APPS: usize = 16;
/// A result is saved with its chat for its app, so a larger one is shown as text alone.
const MAX_APP_RESULT_BYTES: usize = 2 << 20;
const MAX_COMPLETIONS: usize = 100;
/// The tools are offered without the pages or the skills that take longer.
const EXTRAS_TIMEOUT: Duration = Duration::from_secs(10);

/// Each page with its HTML, by address.
type AppPages = HashMap<String, (AppPage, String)>;

impl Connection {
    pub fn listing(&self) -> Arc<Listing> {
        self.listing.lock().clone()
    }

    /// Has the tool list read again at once. The next turn waits for it.
    pub fn refresh(&self) {
        self.handler.mark_stale();
        self.handler.refresh_now.notify_one();
    }

    /// Waits until every change notice so far has led to a new read of the list, or to a failure.
    pub async fn caught_up(&self) {
        let announced = *self.handler.announced.borrow();
        let _ = self.handler.caught_up.subscribe().wait_for(|read| *read >= announced).await;
    }

    pub async fn list_tools(&self) -> Result<(), Problem> {
        let mut own = match self.pages("tools/list", "tools").await {
            // Some servers have tools without declaring them, so every server is asked.
            Err(Problem::ServerRefused { .. } | Problem::ServerProtocol { .. })
                if !self.declares_tools =>
            {
                Vec::new()
            }
            Err(problem) => return Err(problem),
            // A cut list is an error, since it would be mistaken for the whole.
            Ok((_, Some(detail))) => return Err(Problem::ServerProtocol { detail }),
            Ok((own, None)) => own,
        };
        let mut addresses = BTreeSet::new();
        let mut has_tasks = self.has_tasks;
        own.retain(|item| {
            let tool = item.parsed();
            addresses.extend(apps::page_address(&tool).map(str::to_owned));
            has_tasks |= tool["_meta"][NEEDS_TASK] == true;
            tool["name"] != INSTRUCTIONS && tool["name"] != SKILLS
        });
        let pages = self.read_app_pages(addresses).await;
        let instructions =
            self.instructions.iter().map(|it| json!({"name": INSTRUCTIONS, "description": it}));
        let skills = timeout(EXTRAS_TIMEOUT, self.list_skills()).await.ok().flatten();
        // One tool at a time is parsed, since all of them at once would take much memory.
        let own = own.into_iter().map(|tool| self.with_page(tool.parsed(), &pages));
        let own = own.chain(instructions).chain(skills);
        let has_tasks = has_tasks && self.http.is_some();
        let utilities = Utility::offered(self.has_resources, self.has_prompts, has_tasks);
        let listing = Arc::new(Listing::of(own, &utilities, &self.host.log));
        *self.pages.lock() = pages.into_values().map(|(page, html)| (page.digest, html)).collect();
        let listing = (self.host.on_listed)(listing);
        *self.listing.lock() = listing;
        (self.host.on_change)(Change::Servers);
        Ok(())
    }

    /// Reads each tool's page now, so that it is pinned together with the tool.
    async fn read_app_pages(&self, addresses: BTreeSet<String>) -> AppPages {
        let read = async |address: &str| {
            let request = wire::request("resources/read", json!({"uri": address}));
            let result = timeout(EXTRAS_TIMEOUT, self.peer.send_request(request)).await;
            let page = result.ok().and_then(Result::ok).and_then(|it| apps::page_in(&json!(it)));
            if page.is_none() {
                self.host.log.note(&format!("The app at {address} could not be read."));
            }
            Some((address.to_owned(), page?))
        };
        let mut reads = Vec::new();
        for address in addresses.iter().take(MAX_APPS) {
            reads.push(read(address));
        }
        join_all(reads).await.into_iter().flatten().collect()
    }

    fn with_page(&self, mut tool: Value, pages: &AppPages) -> Value {
        if tool.is_object() {
            tool[apps::PAGE] = match apps::page_address(&tool).map(|it| pages.get(it)) {
                Some(Some((page, _))) => json!(page),
                // A failed read is no change of the tool. Its calls show as text meanwhile.
                Some(None) => self.host.pins.recorded_page(string(&tool, "name")),
                None => Value::Null,
            };
        }
        tool
    }

    /// Saves the page's HTML for the chat that shows it. `None` if the server has changed it since.
    fn kept(&self, page: &AppPage) -> Option<AppPage> {
        apps::keep_html(&self.host.home, &page.digest, self.pages.lock().get(&page.digest)?)
            .log_error("keep an app's page")?;
        Some(page.clone())
    }

    /// What the server suggests for one of `values`, in the form that `reference` names.
    pub async fn complete(
        &self,
        reference: Value,
        field: &str,
        mut values: BTreeMap<String, String>,
        origin: Origin<'_>,
    ) -> Result<Vec<String>, NoResult> {
        if !self.has_completions {
            return Ok(Vec::new());
        }
        let argument = json!({"name": field, "value": values.remove(field).unwrap_or_default()});
        let params =
            json!({"ref": reference, "argument": argument, "context": {"arguments": values}});
        let mut result = self.request("completion/complete", params, origin).await?;
        clean_strings(&mut result, &self.host.log);
        let found = items(&result["completion"]["values"]).iter().filter_map(Value::as_str);
        Ok(found.take(MAX_COMPLETIONS).map(str::to_owned).collect())
    }

    /// The items of a paged list, up to the limits.
    pub async fn list(&self, method: &str, key: &str) -> Result<Vec<Value>, Problem> {
        let (items, excess) = self.pages(method, key).await?;
        if let Some(excess) = excess {
            self.host.log.note(&format!("The rest was left out: {excess}."));
        }
        Ok(items.iter().map(JsonText::parsed).collect())
    }

    /// Reads all pages, and says which size limit was exceeded, if any. An empty or repeated cursor
    /// ends the list.
    async fn pages(
        &self,
        method: &str,
        key: &str,
    ) -> Result<(Vec<JsonText>, Option<String>), Problem> {
        let mut all = Vec::new();
        let mut cursors = HashSet::new();
        let mut params = json!({});
        let mut bytes = 0;
        for _ in 0..MAX_PAGES {
            let page = match self.peer.send_request(wire::request(method, params)).await {
                Ok(page) => page,
                Err(ServiceError::McpError(error)) => {
                    let detail = self.host.log.redact(&error.message);
                    return Err(Problem::ServerRefused { detail });
                }
                Err(error) => return Err(failure::of_request(error, &self.host.log)),
            };
            let Some(ListPage { items, cursor }) = ListPage::of(page, key) else {
                let detail = format!("its answer to {method} has no `{key}`");
                return Err(Problem::ServerProtocol { detail });
            };
            bytes += cursor.len() + items.iter().map(|it| it.as_str().len()).sum::<usize>();
            all.extend(items);
            if all.len() > MAX_ITEMS || bytes > MAX_LIST_MIB << 20 {
                let limit = format!("{MAX_ITEMS} items or {MAX_LIST_MIB} MiB");
                let excess = format!("its answer to {method} passes the limit of {limit}");
                all.truncate(MAX_ITEMS);
                return Ok((all, Some(excess)));
            }
            if cursor.is_empty() || !cursors.insert(cursor.clone()) {
                return Ok((all, None));
            }
            params = json!({"cursor": cursor});
        }
        let note = format!("{method} goes on past {MAX_PAGES} pages; the rest was left out.");
        self.host.log.note(&note);
        Ok((all, None))
    }

    pub async fn resources(&self) -> Result<Vec<Resource>, Problem> {
        let plain = self.list("resources/list", "resources").await?;
        // Many servers have no templates, and say so with an error.
        let templates = self.list("resources/templates/list", "resourceTemplates").await;
        let mut seen = HashSet::new();
        let resource = |mut item: Value| {
            clean_strings(&mut item, &self.host.log);
            let uri = item["uri"].as_str().or(item["uriTemplate"].as_str())?.to_owned();
            seen.insert(uri.clone()).then(|| Resource {
                name: item["title"].as_str().or(item["name"].as_str()).unwrap_or(&uri).to_owned(),
                description: string(&item, "description").to_owned(),
                mime_type: string(&item, "mimeType").to_owned(),
                is_template: item.get("uriTemplate").is_some(),
                uri,
            })
        };
        Ok(plain.into_iter().chain(templates.unwrap_or_default()).filter_map(resource).collect())
    }

    /// Each prompt's own name, and its slash command.
    pub async fn prompts(&self) -> Result<Vec<(String, PromptCommand)>, Problem> {
        let field = |argument: &Value| Field {
            name: string(argument, "name").to_owned(),
            title: argument["title"].as_str().unwrap_or(string(argument, "name")).to_owned(),
            description: string(argument, "description").to_owned(),
            required: argument["required"] == true,
            kind: FieldKind::Text { min_length: None, max_length: None, format: None },
            default: None,
        };
        let prompt = |mut item: Value| {
            clean_strings(&mut item, &self.host.log);
            let name = item["name"].as_str()?.to_owned();
            let command = PromptCommand {
                command: command_prefix(&self.host.name) + &name.replace(char::is_whitespace, "-"),
                description: string(&item, "description").to_owned(),
                fields: items(&item["arguments"]).iter().map(field).collect(),
            };
            Some((name, command))
        };
        Ok(self.list("prompts/list", "prompts").await?.into_iter().filter_map(prompt).collect())
    }

    pub async fn read_resource(&self, uri: &str, origin: Origin<'_>) -> Result<Content, NoResult> {
        let result = self.request("resources/read", json!({"uri": uri}), origin).await?;
        Ok(resources_in(&result))
    }

    /// The prompt's messages as one; their roles are named only if it has more than the user's.
    pub async fn get_prompt(
        &self,
        name: &str,
        arguments: &Map<String, Value>,
        origin: Origin<'_>,
    ) -> Result<Content, NoResult> {
        let as_text = |(name, value): (&String, &Value)| {
            (name.clone(), value.as_str().map_or(value.to_string(), str::to_owned).into())
        };
        let arguments: Map<String, Value> = arguments.iter().map(as_text).collect();
        let params = json!({"name": name, "arguments": arguments});
        let result = self.request("prompts/get", params, origin).await?;
        let messages = items(&result["messages"]);
        let is_dialogue = messages.iter().any(|message| message["role"] != "user");
        let mut content = Content::default();
        for message in messages {
            if is_dialogue {
                content.add_text(&format!("[{}]", string(message, "role")));
            }
            items(&message["content"]).iter().for_each(|block| content.add_block(block));
        }
        Ok(content)
    }

    /// With `is_from_app`, the output's view holds the whole result.
    pub async fn call(
        &self,
        tool: &ServerTool,
        arguments: Map<String, Value>,
        is_from_app: bool,
        origin: Origin<'_>,
    ) -> ToolOutput {
        let done = |content: Content| content.into_output(ToolOutcome::Done);
        let with_view = |output: ToolOutput, result: &Value| {
            let app = tool.app.as_ref().filter(|_| !is_from_app);
            if app.is_none() && !is_from_app {
                return output;
            }
            let result = result.to_string();
            let page =
                app.filter(|_| result.len() <= MAX_APP_RESULT_BYTES).and_then(|it| self.kept(it));
            match page.is_some() || is_from_app {
                true => output.with_view(CallView::App { page, result }),
                false => output,
            }
        };
        let arguments = Value::Object(arguments);
        let output = match tool.utility {
            None => {
                let mut params = json!({"name": tool.name, "arguments": arguments});
                if tool.needs_task {
                    params["task"] = json!({});
                }
                let result = self.request("tools/call", params, origin).await;
                result.map(|it| with_view(content::output_of(&it), &it))
            }
            Some(Utility::WaitForTask) => {
                let task = json!({"taskId": string(&arguments, "id")});
                self.request(tasks::GET, task, origin).await.map(|it| content::output_of(&it))
            }
            Some(Utility::LoadSkill) => {
                let (name, file) = (string(&arguments, "name"), string(&arguments, "file"));
                self.load_skill(name, file, origin).await.map(done)
            }
            Some(Utility::ReadResource) => {
                let params = json!({"uri": string(&arguments, "uri")});
                let result = self.request("resources/read", params, origin).await;
                result.map(|it| with_view(done(resources_in(&it)), &it))
            }
            Some(Utility::GetPrompt) => {
                let filled = arguments["arguments"].as_object().cloned().unwrap_or_default();
                self.get_prompt(string(&arguments, "name"), &filled, origin).await.map(done)
            }
            Some(Utility::ListResources) => {
                listed(async { Ok(json!(self.resources().await?)) }, origin).await
            }
            Some(Utility::ListPrompts) => {
                listed(async { Ok(json!(self.list("prompts/list", "prompts").await?)) }, origin)
                    .await
            }
        };
        if let Err(NoResult::NotProcessed(problem)) = &output
            && failure::needs_sign_in(problem)
            && let Some(context) = origin.context
        {
            context.caller.notice(problem.clone());
        }
        output.unwrap_or_else(NoResult::for_model)
    }
}

fn resources_in(result: &Value) -> Content {
    let mut content = Content::default();
    items(&result["contents"]).iter().for_each(|resource| content.add_resource(resource));
    content
}

async fn listed(
    list: impl Future<Output = Result<Value, Problem>>,
    origin: Origin<'_>,
) -> Result<ToolOutput, NoResult> {
    let cancel = origin.context.map(|it| it.cancel.clone());
    let limit = origin.entry.timeout;
    let list = cancel.unwrap_or_default().run_until_cancelled_owned(timeout(limit, list));
    let list = list.await.ok_or(NoResult::Stopped)?.map_err(|_| NoResult::TimedOut(limit))?;
    Ok(ToolOutput::text(ToolOutcome::Done, list.map_err(NoResult::NotProcessed)?.to_string()))
}
