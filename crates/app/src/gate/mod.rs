//! The engine's side of the gate: it gathers the facts that the `policy` crate judges a call by,
//! and carries out what that has decided.

mod disk;
mod facts;
mod provenance;
pub(crate) mod recording;

use std::sync::Arc;

use derive_new::new;
use hermes_mcp::Supervisor;
use hermes_terminal::Terminals;

use crate::tasks::BlockingQueue;
use crate::{
    ActiveBackend, Approvals, ChatContexts, ChatSecrets, Checkpoints, Database, HeldChanges,
    LiveConfig, Memory,
};

#[derive(new)]
#[allow(clippy::too_many_arguments)]
pub struct Gatekeeper {
    approvals: Arc<Approvals>,
    backend: Arc<ActiveBackend>,
    checkpoints: Arc<Checkpoints>,
    config: Arc<LiveConfig>,
    contexts: Arc<ChatContexts>,
    database: Arc<Database>,
    held: Arc<HeldChanges>,
    memory: Arc<Memory>,
    secrets: Arc<ChatSecrets>,
    supervisor: Supervisor,
    terminals: Terminals,
    #[new(default)]
    judges: BlockingQueue<2>,
}
