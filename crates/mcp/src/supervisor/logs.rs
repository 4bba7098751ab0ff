//! Removes what servers have printed, which may quote a chat.

use hermes_platform::log::LogFile;
use hermes_protocol::{LogError, Problem};

use super::Supervisor;

impl Supervisor {
    /// A line does not say which chat it is about, so all of them go.
    pub fn clear_logs(&self) -> Result<(), Problem> {
        let servers =
            Vec::from_iter(self.0.state.lock().servers.iter().map(|it| it.host.log.clone()));
        for log in servers {
            log.lines.clear();
            log.traffic.clear();
        }
        let home = &self.0.home;
        LogFile::remove_all_of_servers(home)
            .map_err(|error| Problem::unwritable(&home.join("logs"), &error))
    }

    /// For a name that no server has any longer.
    pub fn remove_log(&self, name: &str) {
        LogFile::server(&self.0.home, name).remove().log_error("remove a server's log");
    }
}
