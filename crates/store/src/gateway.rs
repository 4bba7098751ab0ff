//! The gateway's own state, the sessions of chats in chat apps, and subscriptions to MCP events.

use std::fs::{File, TryLockError};
use std::io::ErrorKind;
use std::sync::atomic::Ordering;

use hermes_protocol::{
    BudgetId, ChatOptions, GatewayState, Problem, RunOrigin, Session, SessionId,
};
use rusqlite::{Connection, OptionalExtension, params};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::failure::failure;
use crate::{Json, SET_META, Store, TurnLock, lock, queue};

const GATEWAY: &str = "gateway";
const STOP_KEY: &str = "gateway_stop";

/// A subscription to a server's events. It is stored as JSON, so fields may only be added. Its
/// secrets are in `.env`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Subscription {
    pub id: String,
    pub server: String,
    pub event: String,
    pub arguments: Map<String, Value>,
    pub instructions: String,
    pub deliver: String,
    /// The ways of delivery that the server offered.
    pub modes: Vec<String>,
    /// When the user last approved it, in epoch milliseconds.
    pub approved_at: i64,
    pub standing: SubscriptionState,
    pub problem: Option<Problem>,
    /// The server's cursor for the events that we have read.
    pub cursor: Option<String>,
    /// The address that the server was last given.
    pub callback: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SubscriptionState {
    Waiting,
    Active,
    /// The server has ended it. It stays listed, so that the user learns why.
    Ended,
}

impl Store {
    /// Takes the lock that marks the home's one gateway. `None` while another process holds it or
    /// is checking it.
    pub fn claim_gateway(&self, state: &GatewayState) -> Result<Option<TurnLock>, Problem> {
        let lock = match lock::try_take(self.home(), GATEWAY) {
            Err(Problem::ChatBusy) => return Ok(None),
            lock => lock?,
        };
        self.write_without_notice(|db| {
            db.execute("DELETE FROM state_meta WHERE key = ?1", [STOP_KEY])
        })?;
        self.is_gateway.store(true, Ordering::Relaxed);
        self.set_gateway_state(state).map(|()| Some(lock))
    }

    pub fn set_gateway_state(&self, state: &GatewayState) -> Result<(), Problem> {
        self.execute(SET_META, (GATEWAY, Json(state)))
    }

    /// The saved state counts only while the lock is held, since a killed gateway leaves it behind.
    pub fn gateway_state(&self) -> Result<GatewayState, Problem> {
        let path = lock::path_in(self.home(), GATEWAY);
        let file = match File::open(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(GatewayState::default()),
            file => file.map_err(|error| failure(&path, error))?,
        };
        // The lock is shared, so that two processes that check do not mistake each other for the
        // gateway.
        match file.try_lock_shared() {
            Ok(()) => {
                let _ = file.unlock();
                Ok(GatewayState::default())
            }
            Err(TryLockError::WouldBlock) => {
                let saved = self.meta(GATEWAY)?.and_then(|text| serde_json::from_str(&text).ok());
                Ok(saved.unwrap_or_default())
            }
            Err(TryLockError::Error(error)) => Err(failure(&path, error)),
        }
    }

    /// Blocks until the gateway has exited, however that happens.
    pub fn wait_for_gateway_exit(&self) -> Result<(), Problem> {
        let path = lock::path_in(self.home(), GATEWAY);
        let waited = File::open(&path).and_then(|file| {
            file.lock_shared()?;
            file.unlock()
        });
        waited.map_err(|error| failure(&path, error))
    }

    /// Unlike a signal, this works on every system, and cannot reach another process that reuses
    /// the id.
    pub fn ask_gateway_to_stop(&self) -> Result<(), Problem> {
        self.execute(SET_META, [STOP_KEY, ""])
    }

    pub fn is_gateway_asked_to_stop(&self) -> Result<bool, Problem> {
        Ok(self.meta(STOP_KEY)?.is_some())
    }

    pub fn linked_session(&self, address: &str) -> Result<Option<SessionId>, Problem> {
        let query = "SELECT session_id FROM chat_links WHERE address = ?1";
        Ok(self.link_value(query, address)?.map(SessionId))
    }

    pub fn address_of(&self, budget: &BudgetId) -> Result<Option<String>, Problem> {
        self.link_value("SELECT address FROM chat_links WHERE budget_id = ?1", &budget.0)
    }

    /// The chat's next session, which spends from the budget of its first.
    pub fn create_linked(
        &self,
        address: &str,
        title: &str,
        options: &ChatOptions,
    ) -> Result<Session, Problem> {
        let budget =
            self.link_value("SELECT budget_id FROM chat_links WHERE address = ?1", address)?;
        let session = self.insert_session(title, options, budget.map(BudgetId).as_ref())?;
        let row = [address, &session.budget_id.0, &session.id.0];
        self.execute("REPLACE INTO chat_links VALUES (?1, ?2, ?3)", row)?;
        Ok(session)
    }

    pub fn relink(&self, address: &str, session: Option<&SessionId>) -> Result<(), Problem> {
        let update = "UPDATE chat_links SET session_id = ?2 WHERE address = ?1";
        self.write_without_notice(|db| {
            db.execute(update, params![address, session.map(|it| &it.0)])
        })
        .map(drop)
    }

    fn link_value(&self, query: &str, key: &str) -> Result<Option<String>, Problem> {
        self.row(query, [key], |row| row.get(0)).map(Option::flatten)
    }

    /// Oldest first.
    pub fn subscriptions(&self) -> Result<Vec<Subscription>, Problem> {
        let query = "SELECT body FROM subscriptions ORDER BY rowid";
        self.rows(query, [], |row| row.get(0).map(|Json(it)| it))
    }

    pub fn subscription(&self, id: &str) -> Result<Option<Subscription>, Problem> {
        self.read(|db| find(db, id))
    }

    pub fn save_subscription(&self, subscription: &Subscription) -> Result<(), Problem> {
        self.write(|db| save(db, subscription))
    }

    /// Reads and writes in one step, and returns whether that changed anything.
    pub fn change_subscription(
        &self,
        id: &str,
        change: impl Fn(&mut Subscription),
    ) -> Result<bool, Problem> {
        let changed = |db: &Connection| {
            let Some(before) = find(db, id)? else { return Ok(None) };
            let mut after = before.clone();
            change(&mut after);
            Ok(Some(after).filter(|after| *after != before))
        };
        // Most polls bring nothing, and should wake no other process.
        if self.read(changed)?.is_none() {
            return Ok(false);
        }
        self.write(|db| changed(db)?.map_or(Ok(false), |after| save(db, &after).map(|()| true)))
    }

    pub fn delete_subscription(&self, id: &str) -> Result<(), Problem> {
        self.write(|db| {
            db.execute("DELETE FROM subscriptions WHERE id = ?1", [id])?;
            queue::withdraw(db, &RunOrigin::Subscription { id: id.to_owned() })
        })
    }
}

fn find(db: &Connection, id: &str) -> rusqlite::Result<Option<Subscription>> {
    let query = "SELECT body FROM subscriptions WHERE id = ?1";
    db.query_row(query, [id], |row| row.get(0).map(|Json(it)| it)).optional()
}

fn save(db: &Connection, subscription: &Subscription) -> rusqlite::Result<()> {
    let upsert = "INSERT INTO subscriptions VALUES (?1, ?2) ON CONFLICT DO UPDATE SET body = ?2";
    db.execute(upsert, params![subscription.id, Json(subscription)]).map(drop)
}
