-- A change that counts as the turn's, but that the user may have saved while a call ran.
ALTER TABLE changes ADD COLUMN may_be_users INTEGER NOT NULL DEFAULT 0;

-- What a call is expected to write. `named` holds paths, each followed by a NUL byte.
ALTER TABLE calls ADD COLUMN began_at INTEGER NOT NULL DEFAULT 0;
ALTER TABLE calls ADD COLUMN named BLOB NOT NULL DEFAULT x'';
ALTER TABLE calls ADD COLUMN is_only_named INTEGER NOT NULL DEFAULT 0;

PRAGMA user_version = 2;
