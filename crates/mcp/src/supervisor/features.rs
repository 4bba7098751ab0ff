//! Resources and prompts as a person uses them, outside any turn.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use futures::future::join_all;
use hermes_config::ServerEntry;
use hermes_protocol::{Completable, FieldValues, Problem, PromptCommand, Resource, ToolDetail};
use serde_json::json;

use super::run::{Run, RunId};
use super::server::Server;
use super::sleep::Lease;
use super::{State, Supervisor};
use crate::connection::{Connection, Origin, within};
use crate::content::Content;
use crate::form;
use crate::listing::Listing;
use crate::names::command_prefix;

/// This is short, so that one slow server does not hold up a menu.
const PROMPT_LIST_TIMEOUT: Duration = Duration::from_secs(5);
const RESOURCE_LIST_TIMEOUT: Duration = Duration::from_secs(30);

impl Supervisor {
    pub fn tool_detail(
        &self,
        server: &str,
        tool: &str,
        folder: &Path,
    ) -> Result<ToolDetail, Problem> {
        let (_, listing, _) = self.offer_of(server, folder)?;
        let unknown = || Problem::ToolUnknown { server: server.to_owned(), tool: tool.to_owned() };
        let schema = &listing.tool(tool).ok_or_else(unknown)?.input_schema.parsed();
        Ok(ToolDetail { input_schema: format!("{schema:#}"), fields: form::fields_of(schema) })
    }

    pub async fn resources(&self, server: &str, folder: &Path) -> Result<Vec<Resource>, Problem> {
        let (connection, _, _lease) = self.connection_of(server, folder).await?;
        within(RESOURCE_LIST_TIMEOUT, connection.resources()).await
    }

    pub async fn read_resource(
        &self,
        server: &str,
        uri: &str,
        folder: &Path,
    ) -> Result<Content, Problem> {
        let (connection, entry, _lease) = self.connection_of(server, folder).await?;
        Ok(connection.read_resource(uri, Origin { context: None, entry: &entry }).await?)
    }

    /// Lists the prompts without waking any server.
    pub async fn prompts(&self, folder: &Path) -> Vec<PromptCommand> {
        let prompts = self.prompts_with_owners(folder, "").await;
        prompts.into_iter().map(|(_, prompt)| prompt).collect()
    }

    /// Only a server whose name the command starts with is asked.
    pub async fn prompt_named(&self, command: &str, folder: &Path) -> Option<PromptCommand> {
        self.find_prompt(command, folder).await.map(|(_, prompt)| prompt)
    }

    pub async fn get_prompt(
        &self,
        command: &str,
        values: &FieldValues,
        folder: &Path,
    ) -> Result<Content, Problem> {
        let unknown = || Problem::PromptUnknown { command: command.to_owned() };
        let (server, _) = self.find_prompt(command, folder).await.ok_or_else(unknown)?;
        let (connection, entry, _lease) = self.connection_of(&server, folder).await?;
        // The list is read again, since the first may have come from the cache.
        let mut prompts = prompts_of(&connection).await.into_iter();
        let (name, prompt) = prompts.find(|(_, it)| it.command == command).ok_or_else(unknown)?;
        let arguments = form::json_of(&prompt.fields, values)?;
        let origin = Origin { context: None, entry: &entry };
        Ok(connection.get_prompt(&name, &arguments, origin).await?)
    }

    /// What the server suggests for `field`. `values` are the form's, that field's among them.
    pub async fn complete(
        &self,
        form: &Completable,
        field: &str,
        values: BTreeMap<String, String>,
        folder: &Path,
    ) -> Result<Vec<String>, Problem> {
        let server = match form {
            Completable::Resource { server, .. } => server.clone(),
            Completable::Prompt { command } => {
                let found = self.find_prompt(command, folder).await;
                found.ok_or_else(|| Problem::PromptUnknown { command: command.clone() })?.0
            }
        };
        let (connection, entry, _lease) = self.connection_of(&server, folder).await?;
        let reference = match form {
            Completable::Resource { template, .. } => {
                json!({"type": "ref/resource", "uri": template})
            }
            Completable::Prompt { command } => {
                let mut prompts = prompts_of(&connection).await.into_iter();
                let name = prompts.find(|(_, it)| it.command == *command).map(|(name, _)| name);
                json!({"type": "ref/prompt", "name": name})
            }
        };
        let origin = Origin { context: None, entry: &entry };
        let asked = async { Ok(connection.complete(reference, field, values, origin).await?) };
        within(PROMPT_LIST_TIMEOUT, asked).await
    }

    async fn find_prompt(&self, command: &str, folder: &Path) -> Option<(String, PromptCommand)> {
        let prompts = self.prompts_with_owners(folder, command).await;
        prompts.into_iter().find(|(_, prompt)| prompt.command == command)
    }

    /// Each prompt with its server's name. A `command` limits them to the server that it names.
    async fn prompts_with_owners(
        &self,
        folder: &Path,
        command: &str,
    ) -> Vec<(String, PromptCommand)> {
        let sources = self.of_runs(folder, |server, run| {
            let name = server.config.name.clone();
            let is_named = command.is_empty() || command.starts_with(&command_prefix(&name));
            is_named.then(|| (name, run.connection().cloned(), run.cached_offers().cloned()))
        });
        let lists = sources.into_iter().map(|(server, connection, cached)| async move {
            let prompts = match connection {
                Some(it) => prompts_of(&it).await.into_iter().map(|(_, prompt)| prompt).collect(),
                None => cached.map(|cached| cached.prompts.clone()).unwrap_or_default(),
            };
            prompts.into_iter().map(move |prompt| (server.clone(), prompt))
        });
        join_all(lists).await.into_iter().flatten().collect()
    }

    /// The open connections that a chat in `folder` would use.
    pub(super) fn connections_for(&self, folder: &Path) -> Vec<Arc<Connection>> {
        self.of_runs(folder, |_, run| run.connection().cloned())
    }

    fn of_runs<T>(&self, folder: &Path, read: impl Fn(&Server, &Run) -> Option<T>) -> Vec<T> {
        let state = self.0.state.lock();
        state.servers.iter().filter_map(|it| read(it, run_in(it, folder, &state)?.0)).collect()
    }

    /// A server that sleeps is woken.
    pub(super) async fn connection_of(
        &self,
        name: &str,
        folder: &Path,
    ) -> Result<(Arc<Connection>, ServerEntry, Lease), Problem> {
        let (run, _, entry) = self.offer_of(name, folder)?;
        let (connection, lease) = self.wake_and_connect(name, run, entry.connect_timeout).await?;
        Ok((connection, entry, lease))
    }

    fn offer_of(
        &self,
        name: &str,
        folder: &Path,
    ) -> Result<(RunId, Arc<Listing>, ServerEntry), Problem> {
        let state = self.0.state.lock();
        run_in(state.server(name)?, folder, &state)
            .and_then(|(run, entry)| Some((run.id, run.listing()?, entry.clone())))
            .ok_or_else(|| Problem::ServerNotConnected { name: name.to_owned() })
    }
}

/// Each prompt's own name and its command. The list is empty if the server fails or is too slow.
pub async fn prompts_of(connection: &Connection) -> Vec<(String, PromptCommand)> {
    if !connection.has_prompts {
        return Vec::new();
    }
    let prompts = within(PROMPT_LIST_TIMEOUT, connection.prompts()).await;
    let note =
        |it: &Problem| connection.host.log.note_problem("The prompts could not be listed: ", it);
    prompts.inspect_err(note).unwrap_or_default()
}

fn run_in<'a>(
    server: &'a Server,
    folder: &Path,
    state: &State,
) -> Option<(&'a Run, &'a ServerEntry)> {
    server.config.serves(folder).then_some(())?;
    let entry = server.config.entry.as_ref().ok().filter(|_| server.is_wanted())?;
    Some((server.run_for(&server.target_for(folder, &state.requirements))?, entry))
}
