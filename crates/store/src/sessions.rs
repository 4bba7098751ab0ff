use std::sync::LazyLock;
use std::sync::atomic::{AtomicU32, Ordering};

use hermes_platform::time::local_now;
use hermes_protocol::{
    BudgetId, ChatFilter, ChatOptions, Goal, Problem, Session, SessionId, Usage,
};
use jiff::Timestamp;
use rusqlite::{OptionalExtension, Row, params};

use crate::{Json, Store};

const MAX_TITLE_CHARACTERS: usize = 100;
/// The condition on a row of `sessions` that lists of chats show.
pub(crate) const LISTED: &str = "delegated_by IS NULL AND NOT is_deleted";

impl Store {
    pub fn create_session(&self, title: &str, options: &ChatOptions) -> Result<Session, Problem> {
        self.insert_session(title, options, None)
    }

    /// An empty conversation whose spending counts as its parent's.
    pub fn create_child(&self, parent: &Session) -> Result<Session, Problem> {
        self.insert_session(&parent.title, &parent.options, Some(&parent.budget_id))
    }

    /// A child that is in no list, and is deleted with its parent.
    pub fn create_subagent(&self, parent: &Session, title: &str) -> Result<Session, Problem> {
        let child = self.insert_session(title, &parent.options, Some(&parent.budget_id))?;
        let update = "UPDATE sessions SET delegated_by = ?2 WHERE id = ?1";
        self.execute(update, [&child.id.0, &parent.id.0])?;
        Ok(child)
    }

    pub(crate) fn insert_session(
        &self,
        title: &str,
        options: &ChatOptions,
        budget: Option<&BudgetId>,
    ) -> Result<Session, Problem> {
        let id = new_id();
        let created_at = Timestamp::now().as_millisecond();
        let session = Session {
            id: SessionId(id.clone()),
            conversation_id: SessionId(id.clone()),
            budget_id: budget.cloned().unwrap_or_else(|| BudgetId(id.clone())),
            title: self.clean_title(title),
            options: options.clone(),
            created_at,
            updated_at: created_at,
            usage: Usage::default(),
            pinned: false,
            goal: None,
        };
        self.execute(
            "INSERT INTO sessions (id, conversation_id, budget_id, title, folder, model, effort,
                                   usage, created_at, updated_at, servers_off, mode)
             VALUES (?1, ?1, ?8, ?2, ?3, ?4, ?5, ?6, ?7, ?7, ?9, ?10)",
            params![
                id,
                session.title,
                options.folder,
                Json(&options.model),
                Json(&options.effort),
                Json(&session.usage),
                created_at,
                session.budget_id.0,
                Json(&options.servers_off),
                Json(&options.mode)
            ],
        )?;
        Ok(session)
    }

    pub fn session(&self, id: &SessionId) -> Result<Session, Problem> {
        let query = "SELECT * FROM sessions WHERE id = ?1 AND NOT is_deleted";
        self.row(query, [&id.0], session_of)?.ok_or_else(|| unknown(id))
    }

    /// The pinned ones, and then the others; each newest first.
    pub fn list_sessions(&self, filter: &ChatFilter, limit: u32) -> Result<Vec<Session>, Problem> {
        // These are two queries, so that SQLite uses the right index for each.
        let folder = if filter.folder.is_some() { "folder = ?1" } else { "?1 IS NULL" };
        // SQLite knows the case of ASCII letters only.
        let wanted = filter.title.trim().to_lowercase();
        let matching = |row: &Row<'_>| {
            let title: String = row.get("title")?;
            title.to_lowercase().contains(&wanted).then(|| session_of(row)).transpose()
        };
        self.read(|db| {
            db.prepare_cached(&format!(
                "SELECT * FROM sessions WHERE {folder} AND {LISTED}
                 ORDER BY pinned DESC, updated_at DESC, id DESC",
            ))?
            .query_map([&filter.folder], matching)?
            .filter_map(Result::transpose)
            .take(limit as usize)
            .collect()
        })
    }

    /// The chats' working folders, the most recently used first.
    pub fn folders(&self, limit: u32) -> Result<Vec<String>, Problem> {
        let query = "SELECT folder FROM sessions GROUP BY folder
                     ORDER BY max(updated_at) DESC LIMIT ?1";
        self.rows(query, [limit], |row| row.get(0))
    }

    pub fn has_budget(&self, budget: &BudgetId) -> Result<bool, Problem> {
        self.read(|db| {
            db.prepare_cached("SELECT 1 FROM sessions WHERE budget_id = ?1 AND NOT is_deleted")?
                .exists([&budget.0])
        })
    }

    pub fn set_pinned(&self, id: &SessionId, pinned: bool) -> Result<(), Problem> {
        let update = "UPDATE sessions SET pinned = ?2 WHERE id = ?1";
        found(self.write(|db| db.execute(update, params![id.0, pinned]))?, id)
    }

    /// Reads and writes in one step, since a person may pause it while a turn is being judged.
    pub fn change_goal<T>(
        &self,
        id: &SessionId,
        change: impl FnOnce(&mut Option<Goal>) -> T,
    ) -> Result<T, Problem> {
        let changed = self.write(|db| {
            let goal =
                db.query_row("SELECT goal FROM sessions WHERE id = ?1", [&id.0], |row| row.get(0));
            let Some(Json(mut goal)) = goal.optional()? else { return Ok(None) };
            let result = change(&mut goal);
            db.execute("UPDATE sessions SET goal = ?2 WHERE id = ?1", params![id.0, Json(goal)])?;
            Ok(Some(result))
        });
        changed?.ok_or_else(|| unknown(id))
    }

    /// Leaves alone a chat that the user has named.
    pub fn suggest_title(&self, id: &SessionId, title: &str) -> Result<(), Problem> {
        let title = self.clean_title(title);
        let update = "UPDATE sessions SET title = ?2 WHERE id = ?1 AND NOT is_named";
        self.execute(update, [&id.0, &title])
    }

    /// Newest first.
    pub fn sessions_used_since(&self, at: i64, limit: u32) -> Result<Vec<Session>, Problem> {
        let query = "SELECT * FROM sessions WHERE updated_at >= ?1 AND NOT is_deleted
                     ORDER BY updated_at DESC, id DESC LIMIT ?2";
        self.rows(query, params![at, limit], session_of)
    }

    /// The use of the model by all sessions that share a budget, deleted ones too.
    pub fn usage_of(&self, budget: &BudgetId) -> Result<Usage, Problem> {
        let query = "SELECT usage FROM sessions WHERE budget_id = ?1
                     UNION ALL SELECT usage FROM deleted_usage WHERE budget_id = ?1";
        let mut total = Usage::default();
        for Json(usage) in self.rows(query, [&budget.0], |row| row.get::<_, Json<Usage>>(0))? {
            total += usage;
        }
        Ok(total)
    }

    pub fn set_options(&self, id: &SessionId, options: &ChatOptions) -> Result<(), Problem> {
        let ChatOptions { folder, model, effort, servers_off, mode } = options;
        let update = "UPDATE sessions SET folder = ?2, model = ?3, effort = ?4, servers_off = ?5,
                      mode = ?6 WHERE id = ?1";
        let row = params![id.0, folder, Json(model), Json(effort), Json(servers_off), Json(mode)];
        found(self.write(|db| db.execute(update, row))?, id)
    }

    /// Copies each chat's on or off switch from server `old` to `new`, and returns the chats that
    /// changed. The switch for `old` stays, since a running turn still uses that name.
    pub fn copy_server_switch(&self, old: &str, new: &str) -> Result<Vec<SessionId>, Problem> {
        self.write(|db| {
            let chats: Vec<(String, Json<Vec<String>>)> = db
                .prepare("SELECT id, servers_off FROM sessions WHERE servers_off != '[]'")?
                .query_map([], |row| Ok((row.get(0)?, row.get(1)?)))?
                .collect::<rusqlite::Result<_>>()?;
            let mut changed = Vec::new();
            for (id, Json(mut off)) in chats {
                match (off.iter().any(|it| it == old), off.iter().any(|it| it == new)) {
                    (true, false) => off.push(new.to_owned()),
                    (false, true) => off.retain(|it| it != new),
                    _ => continue,
                }
                let update = "UPDATE sessions SET servers_off = ?2 WHERE id = ?1";
                db.execute(update, params![id, Json(&off)])?;
                changed.push(SessionId(id));
            }
            Ok(changed)
        })
    }

    pub fn rename_session(&self, id: &SessionId, title: &str) -> Result<(), Problem> {
        let title = self.clean_title(title);
        let update = "UPDATE sessions SET title = ?2, is_named = 1 WHERE id = ?1";
        found(self.write(|db| db.execute(update, [&id.0, &title]))?, id)
    }

    pub fn draft(&self, id: &SessionId) -> Result<String, Problem> {
        let query = "SELECT draft FROM sessions WHERE id = ?1";
        self.row(query, [&id.0], |row| row.get(0))?.ok_or_else(|| unknown(id))
    }

    pub fn set_draft(&self, id: &SessionId, text: &str) -> Result<(), Problem> {
        let text = self.redactor.redact(text);
        let changed = self.write_without_notice(|db| {
            db.execute("UPDATE sessions SET draft = ?2 WHERE id = ?1", [&id.0, &text])
        })?;
        found(changed, id)
    }

    /// One line. Masking comes before the cut, which could otherwise leave half a secret.
    pub(crate) fn clean_title(&self, text: &str) -> String {
        let masked = self.redactor.redact(text);
        let line =
            masked.split_whitespace().take(MAX_TITLE_CHARACTERS).collect::<Vec<_>>().join(" ");
        match line.char_indices().nth(MAX_TITLE_CHARACTERS) {
            Some(_) => line.chars().take(MAX_TITLE_CHARACTERS - 1).chain(['…']).collect(),
            None => line,
        }
    }
}

/// The ending counts up from a random start, since random endings would collide among many chats in
/// one second.
pub fn new_id() -> String {
    static NEXT: LazyLock<AtomicU32> = LazyLock::new(|| fastrand::u32(..).into());
    let ending = NEXT.fetch_add(1, Ordering::Relaxed) % (1 << 24);
    format!("{}_{ending:06x}", local_now().strftime("%Y%m%d_%H%M%S"))
}

pub(crate) fn session_of(row: &Row<'_>) -> rusqlite::Result<Session> {
    Ok(Session {
        id: SessionId(row.get("id")?),
        conversation_id: SessionId(row.get("conversation_id")?),
        budget_id: BudgetId(row.get("budget_id")?),
        title: row.get("title")?,
        options: ChatOptions {
            folder: row.get("folder")?,
            model: row.get::<_, Json<_>>("model")?.0,
            effort: row.get::<_, Json<_>>("effort")?.0,
            servers_off: row.get::<_, Json<_>>("servers_off")?.0,
            mode: row.get::<_, Json<_>>("mode")?.0,
        },
        created_at: row.get("created_at")?,
        updated_at: row.get("updated_at")?,
        usage: row.get::<_, Json<_>>("usage")?.0,
        pinned: row.get("pinned")?,
        goal: row.get::<_, Json<_>>("goal")?.0,
    })
}

fn found(rows_changed: usize, id: &SessionId) -> Result<(), Problem> {
    if rows_changed == 0 { Err(unknown(id)) } else { Ok(()) }
}

pub fn unknown(id: &SessionId) -> Problem {
    Problem::ChatUnknown { id: id.0.clone() }
}
