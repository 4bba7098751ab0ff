-- A run's `work` becomes NULL once its prompt is in its chat, and from then on the chat is resumed.
ALTER TABLE runs ADD COLUMN unsigned_id   TEXT;
ALTER TABLE runs ADD COLUMN failed_calls  INTEGER NOT NULL DEFAULT 0;
ALTER TABLE runs ADD COLUMN servers_down  TEXT NOT NULL DEFAULT '[]'; -- JSON: their names
ALTER TABLE runs ADD COLUMN interruptions INTEGER NOT NULL DEFAULT 0;
ALTER TABLE runs ADD COLUMN due_at        INTEGER NOT NULL DEFAULT 0;
-- The id of the last message that the run had when it began. A user's message after it is a person's.
ALTER TABLE runs ADD COLUMN began_after   INTEGER;
ALTER TABLE runs ADD COLUMN inbox         TEXT; -- 'unread', 'read', or NULL if it is not there

CREATE INDEX runs_in_queue ON runs (origin, due_at, started_at, key)
    WHERE phase IN ('queued', 'waiting');
CREATE INDEX runs_in_inbox ON runs (inbox) WHERE inbox IS NOT NULL;

-- Results that have yet to reach a chat app. Each target gets them in the order of their ids.
CREATE TABLE outbox (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    run_id     INTEGER REFERENCES runs (id) ON DELETE CASCADE, -- NULL for a reply in a chat
    target     TEXT NOT NULL,
    text       TEXT NOT NULL,
    parts_sent INTEGER NOT NULL DEFAULT 0,
    queued_at  INTEGER NOT NULL
) STRICT;

CREATE INDEX outbox_by_target ON outbox (target);
CREATE INDEX outbox_by_run ON outbox (run_id);

-- How many deliveries started no run.
CREATE TABLE drops (
    source  TEXT NOT NULL,
    reason  TEXT NOT NULL, -- JSON: a DropReason
    count   INTEGER NOT NULL,
    last_at INTEGER NOT NULL,
    PRIMARY KEY (source, reason)
) STRICT;
