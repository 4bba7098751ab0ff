//! The one gateway of a home. Its lock says that it lives, and `state_meta` what it is doing.

use std::fs::{File, TryLockError};
use std::io::ErrorKind;

use hermes_protocol::{ConversationId, GatewayState, Problem};

use crate::failure::failure;
use crate::{Json, Store, TurnLock};

const NAME: &str = "gateway";
const STOP_KEY: &str = "gateway_stop";
const SET: &str = "REPLACE INTO state_meta (key, value) VALUES (?1, ?2)";

impl Store {
    /// `None` while another process holds it, or is looking at it.
    pub fn claim_gateway(&self, state: &GatewayState) -> Result<Option<TurnLock>, Problem> {
        let lock = match self.lock(&ConversationId(NAME.into())) {
            Err(Problem::ChatBusy) => return Ok(None),
            lock => lock?,
        };
        self.write_quietly(|db| db.execute("DELETE FROM state_meta WHERE key = ?1", [STOP_KEY]))?;
        self.set_gateway_state(state).map(|()| Some(lock))
    }

    pub fn set_gateway_state(&self, state: &GatewayState) -> Result<(), Problem> {
        self.write(|db| db.execute(SET, (NAME, Json(state)))).map(drop)
    }

    /// What a killed gateway has left behind does not count.
    pub fn gateway_state(&self) -> Result<GatewayState, Problem> {
        let path = self.lock_path(&ConversationId(NAME.into()));
        let file = match File::open(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(GatewayState::default()),
            file => file.map_err(|error| failure(&path, error))?,
        };
        // Shared, so that two who look do not take each other for the gateway.
        match file.try_lock_shared() {
            Ok(()) => {
                let _ = file.unlock();
                Ok(GatewayState::default())
            }
            Err(TryLockError::WouldBlock) => {
                let saved = self.meta(NAME)?.and_then(|text| serde_json::from_str(&text).ok());
                Ok(saved.unwrap_or_default())
            }
            Err(TryLockError::Error(error)) => Err(failure(&path, error)),
        }
    }

    /// Blocks until no gateway lives, however it ends.
    pub fn outlast_gateway(&self) -> Result<(), Problem> {
        let path = self.lock_path(&ConversationId(NAME.into()));
        let waited = File::open(&path).and_then(|file| {
            file.lock_shared()?;
            file.unlock()
        });
        waited.map_err(|error| failure(&path, error))
    }

    /// Unlike a signal, this works on every system, and cannot reach a stranger by a reused id.
    pub fn ask_gateway_to_stop(&self) -> Result<(), Problem> {
        self.write(|db| db.execute(SET, [STOP_KEY, ""])).map(drop)
    }

    pub fn is_gateway_asked_to_stop(&self) -> Result<bool, Problem> {
        Ok(self.meta(STOP_KEY)?.is_some())
    }
}
