//! Dispatches the page's commands, which `table.rs` lists.

mod native;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::pin::Pin;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use hermes_automation::{Inbox, Jobs, Runs, Subscriptions};
use hermes_gateway::Program;
use hermes_protocol::*;
use tauri::ipc::{
    Channel, CommandArg, CommandItem, Invoke, InvokeError, InvokeMessage, InvokeResponseBody,
};
use tauri::{Manager, Wry};

use crate::engine::Engine;
use crate::{menu, quit, updates};

const HITS_PER_PAGE: u32 = 30;
const REGISTRY_HITS: usize = 30;

/// It is boxed so that the code that spawns and answers a command is compiled only once.
type Response = Pin<Box<dyn Future<Output = Result<InvokeResponseBody, InvokeError>> + Send>>;
type Handler = fn(InvokeMessage) -> Response;

/// Turns the table into `COMMANDS`, with a handler for each row.
macro_rules! commands {
    (|$app:ident, $engine:ident, $desktop:ident| $(
        $(#[doc = $doc:literal])*
        $name:ident($($argument:ident: $type:ty),*) -> $result:ty = $call:expr;
    )*) => {
        // Most rows use only one of the three names, and many return `()`.
        #[allow(unused_variables, clippy::let_unit_value)]
        const COMMANDS: &[(&str, Handler)] = &[$((stringify!($name), |message| Box::pin(async move {
            let $desktop = message.webview_ref().app_handle();
            let $engine = $desktop.state::<Engine>().inner();
            let $app = $engine.app()?;
            $(let $argument: $type = argument(&message, stringify!($name), stringify!($argument))?;)*
            let result: $result = $call;
            Ok(serde_json::to_string(&result).map_err(InvokeError::from_error)?.into())
        }))),*];
    };
}

include!("table.rs");

/// Starts the command that `invoke` names. Returns false if there is none of that name.
pub fn dispatch(invoke: Invoke<Wry>) -> bool {
    let name = invoke.message.command();
    let Some((_, handler)) = COMMANDS.iter().find(|(known, _)| *known == name) else {
        return false;
    };
    invoke.resolver.respond_async_serialized(handler(invoke.message));
    true
}

fn argument<'a, T: CommandArg<'a, Wry>>(
    message: &'a InvokeMessage,
    name: &'static str,
    key: &'static str,
) -> Result<T, InvokeError> {
    T::from_command(CommandItem { plugin: None, name, key, message, acl: &None })
}

fn decode_file(name: String, base64: &str) -> Result<Vec<u8>, Problem> {
    let bytes = STANDARD.decode(base64);
    bytes.map_err(|error| Problem::FileUnreadable { path: name, detail: error.to_string() })
}
