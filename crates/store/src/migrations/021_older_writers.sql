-- A Hermes from before version 19 that is still running would pass the index by. It does not look
-- at the version again, so these refuse its writes. `schema.rs` builds the index anew.
ALTER TABLE message_words ADD COLUMN is_indexed INTEGER NOT NULL DEFAULT 0;

CREATE TRIGGER refuse_unindexed BEFORE INSERT ON message_words WHEN NOT new.is_indexed BEGIN
    SELECT raise(ABORT, 'a newer Hermes has upgraded it; quit this one and start Hermes again');
END;

CREATE TRIGGER refuse_unerased BEFORE DELETE ON sessions
WHEN NOT old.is_deleted AND old.delegated_by IS NULL BEGIN
    SELECT raise(ABORT, 'a newer Hermes has upgraded it; quit this one and start Hermes again');
END;
