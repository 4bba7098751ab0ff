//! The place where commands run and the file tools work, as `terminal.backend` names it.

use std::sync::Arc;

use derive_new::new;
use hermes_config::TerminalBackend;
use hermes_config::keys::tools as key;
use hermes_mcp::Supervisor;
use hermes_protocol::{Need, Problem, SandboxUnavailableReason};
use hermes_terminal::{Terminal, Terminals};

use crate::LiveConfig;

const BACKENDS: &str = "one of local, docker, ssh, singularity, modal and daytona";

#[derive(new)]
pub struct ActiveBackend {
    config: Arc<LiveConfig>,
    supervisor: Supervisor,
    terminals: Terminals,
}

impl ActiveBackend {
    /// Under the config of this moment. A backend that cannot be had is never replaced by another.
    pub async fn current(&self) -> Result<Terminal, Need> {
        let settings =
            self.config.usable().and_then(|config| config.terminal()).map_err(need_for)?;
        self.terminals.under(settings, self.supervisor.search_path().await)
    }

    /// The backend that holds the files, or `None` for this machine, whose files need no shell.
    pub async fn remote(&self) -> Result<Option<Terminal>, Need> {
        let settings = self.config.usable().and_then(|config| config.terminal());
        let current = self.current().await;
        match settings.is_ok_and(|it| it.backend == TerminalBackend::Local) {
            true => Ok(None),
            false => current.map(Some),
        }
    }

    /// Why commands cannot be confined on this machine.
    pub async fn confinement_problem(&self) -> Option<Problem> {
        let wants_powershell = self.config.current().get(key::TERMINAL_SHELL) == "powershell";
        if wants_powershell {
            return Some(Problem::SandboxUnavailable { lack: SandboxUnavailableReason::System });
        }
        self.terminals.confinement_problem(self.supervisor.search_path().await).await
    }

    /// `None` when the settings cannot be used, which the tools' need then says.
    pub(crate) fn name(&self) -> Option<String> {
        let name = match self.config.current().terminal().ok()?.backend {
            TerminalBackend::Local => "local",
            TerminalBackend::Ssh(_) => "ssh",
            TerminalBackend::Docker(..) => "docker",
            TerminalBackend::Singularity(_) => "singularity",
            TerminalBackend::Modal(..) => "modal",
            TerminalBackend::Daytona(..) => "daytona",
        };
        Some(name.to_owned())
    }
}

fn need_for(problem: Problem) -> Need {
    let (key, detail) = match problem {
        Problem::InvalidValue { key, .. } if key == "terminal.backend" => {
            (key, BACKENDS.to_owned())
        }
        Problem::InvalidValue { key, expected } => (key, expected.to_string()),
        other => ("terminal".to_owned(), other.to_string()),
    };
    Need::Setting { key, detail }
}
