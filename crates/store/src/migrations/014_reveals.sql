-- What the user has let a chat see with /reveal. No value is stored, only where it stands.
CREATE TABLE reveals (
    -- A conversation has the id of its first session.
    conversation_id TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
    path            TEXT NOT NULL,
    name            TEXT NOT NULL, -- empty for the whole file
    UNIQUE (conversation_id, path, name)
) STRICT;
