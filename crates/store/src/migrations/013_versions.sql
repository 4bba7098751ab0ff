-- What Retry or Edit has replaced, while another version is shown in its place.
CREATE TABLE hidden_versions (
    id         INTEGER PRIMARY KEY, -- That of its first message
    session_id TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
    follows    INTEGER NOT NULL -- The message before it, or 0
) STRICT;

CREATE INDEX hidden_versions_by_session ON hidden_versions (session_id);

-- The hidden version that holds it. Such a message stays in the search index.
ALTER TABLE messages ADD COLUMN hidden_in INTEGER;
