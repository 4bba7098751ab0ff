CREATE TABLE contents (digest BLOB NOT NULL UNIQUE, bytes BLOB NOT NULL);

-- A working folder. Times are microseconds since the Unix epoch.
CREATE TABLE folders (
    id INTEGER PRIMARY KEY,
    path BLOB NOT NULL UNIQUE,
    used_at INTEGER NOT NULL,
    is_indexed INTEGER NOT NULL DEFAULT 0,
    -- When the walk began that the index is from.
    walked_at INTEGER NOT NULL DEFAULT 0,
    -- When it was last found too large, and for which limit.
    refused_at INTEGER NOT NULL DEFAULT 0,
    refused_bytes INTEGER NOT NULL DEFAULT 0
);

-- The index: one row for each subfolder that holds anything.
CREATE TABLE listings (
    folder INTEGER NOT NULL REFERENCES folders ON DELETE CASCADE,
    path BLOB NOT NULL,
    entries BLOB NOT NULL,
    UNIQUE (folder, path)
);

-- An index goes with the last chat that has used it.
CREATE TABLE folder_chats (
    folder INTEGER NOT NULL REFERENCES folders ON DELETE CASCADE,
    chat TEXT NOT NULL,
    last_turn INTEGER,
    PRIMARY KEY (folder, chat)
) WITHOUT ROWID;

-- A turn of the agent, or a rollback. The id is the time at which it began.
CREATE TABLE turns (
    id INTEGER PRIMARY KEY,
    chat TEXT NOT NULL,
    -- A message of the turn. A rollback has none.
    message INTEGER,
    -- For a rollback that takes another one back.
    undoes INTEGER,
    -- For a rollback that may not be carried out in full yet.
    is_pending INTEGER NOT NULL DEFAULT 0,
    is_reported INTEGER NOT NULL DEFAULT 0,
    is_offered INTEGER NOT NULL DEFAULT 0,
    reverted_by INTEGER
);
CREATE INDEX turns_by_chat ON turns (chat);

-- `place` names the machine, and is empty for this one.
CREATE TABLE changes (
    id INTEGER PRIMARY KEY,
    turn INTEGER NOT NULL REFERENCES turns ON DELETE CASCADE,
    place TEXT NOT NULL,
    path BLOB NOT NULL,
    before BLOB NOT NULL,
    after BLOB NOT NULL,
    is_uncertain INTEGER NOT NULL,
    reverted_by INTEGER
);
CREATE INDEX changes_by_turn ON changes (turn);
CREATE INDEX changes_by_rollback ON changes (reverted_by, path) WHERE reverted_by IS NOT NULL;

-- The calls that have begun and not finished. One with no folder watches single files.
CREATE TABLE calls (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    turn INTEGER NOT NULL REFERENCES turns ON DELETE CASCADE,
    folder INTEGER REFERENCES folders ON DELETE CASCADE,
    place TEXT NOT NULL
);

CREATE TABLE watched (
    call INTEGER NOT NULL REFERENCES calls ON DELETE CASCADE,
    path BLOB NOT NULL,
    before BLOB NOT NULL
);

PRAGMA user_version = 1;
