ALTER TABLE sessions ADD COLUMN mode TEXT NOT NULL DEFAULT '"auto"'; -- JSON: a ChatMode

-- Lasting changes that wait for the user's yes.
CREATE TABLE held_changes (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    session_id TEXT REFERENCES sessions (id) ON DELETE SET NULL,
    body       TEXT NOT NULL, -- JSON: a HeldBody
    held_at    INTEGER NOT NULL
) STRICT;
