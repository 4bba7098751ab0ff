-- The search index becomes several small ones, which `schema.rs` builds. See search/parts.rs.
DROP TRIGGER unindex_deleted;
DROP TRIGGER unindex_undone;

-- Each message's words, as search/words.rs folds and splits them.
CREATE TABLE copied_words (
    id     INTEGER PRIMARY KEY REFERENCES messages (id) ON DELETE CASCADE,
    said   TEXT NOT NULL,
    quoted TEXT NOT NULL
) STRICT;

INSERT INTO copied_words
SELECT id, c0, c1 FROM message_words_content WHERE id IN (SELECT id FROM messages);
DROP TABLE message_words;
ALTER TABLE copied_words RENAME TO message_words;

-- Each row stands for an FTS5 table, which has the messages from `first` up to the next row's.
CREATE TABLE index_parts (
    first      INTEGER PRIMARY KEY,
    generation INTEGER NOT NULL DEFAULT 0, -- how often it has been built again
    bytes      INTEGER NOT NULL DEFAULT 0, -- of its words
    is_stale   INTEGER NOT NULL DEFAULT 0  -- it may have words that `message_words` has lost
) STRICT;

-- What a search passes over: messages that are undone, or are being deleted.
CREATE TABLE unsearched_messages (
    id INTEGER PRIMARY KEY REFERENCES messages (id) ON DELETE CASCADE
) STRICT;

CREATE TRIGGER unsearch_undone AFTER UPDATE OF undone ON messages WHEN new.undone BEGIN
    INSERT OR IGNORE INTO unsearched_messages VALUES (old.id);
END;

-- Nothing shows such a chat. Its row goes once its messages have been erased.
ALTER TABLE sessions ADD COLUMN is_deleted INTEGER NOT NULL DEFAULT 0;
CREATE INDEX sessions_deleted ON sessions (id) WHERE is_deleted;
