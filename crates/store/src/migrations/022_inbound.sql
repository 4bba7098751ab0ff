-- The messages from chat apps that have yet to be answered. See inbound.rs.
CREATE TABLE inbound_messages (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    platform   TEXT NOT NULL,
    body       TEXT NOT NULL,              -- JSON: an InboundMessage
    session_id TEXT REFERENCES sessions (id) ON DELETE CASCADE, -- NULL until it is handed over
    steers     INTEGER,                    -- whether it goes first; NULL unless this gateway has it
    saved_as   INTEGER,                    -- the message that it has become in that chat
    parts_sent INTEGER NOT NULL DEFAULT 0, -- of its answer
    restarts   INTEGER NOT NULL DEFAULT 0
) STRICT;

-- Deliveries whose signature covers no time. It never expires, so these rows outlive their runs.
CREATE TABLE undated_deliveries (
    origin      TEXT NOT NULL, -- JSON: an Origin
    key         TEXT NOT NULL,
    unsigned_id TEXT,
    PRIMARY KEY (origin, key)
) STRICT, WITHOUT ROWID;

-- The key of such a delivery is a SHA-256 in base64.
INSERT INTO undated_deliveries
SELECT origin, key, unsigned_id FROM runs WHERE length(key) = 44 AND key LIKE '%=';
