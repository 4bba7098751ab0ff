-- What each chat has read of its files: one row for each stretch of one version of a file.
CREATE TABLE file_reads (
    session_id TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
    path       TEXT NOT NULL,
    digest     BLOB NOT NULL,
    span_start INTEGER NOT NULL,
    span_end   INTEGER NOT NULL,
    UNIQUE (session_id, path, span_start)
) STRICT;
