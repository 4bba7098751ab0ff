import assert from "node:assert/strict";

import { start } from "./command.mjs";

// It works on a copy, so that it is Hermes that first opens what a crash has left.
const INSPECT = `
import glob, json, shutil, sqlite3, sys, tempfile
with tempfile.TemporaryDirectory() as folder:
    for file in glob.glob(glob.escape(sys.argv[1]) + "*"):
        shutil.copy(file, folder)
    db = sqlite3.connect(folder + "/state.db")
    assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    assert db.execute("PRAGMA foreign_key_check").fetchall() == []
    for part in db.execute("SELECT first, generation FROM index_parts").fetchall():
        db.execute("INSERT INTO {0} ({0}) VALUES ('integrity-check')".format("word_index_%d_%d" % part))
    assert db.execute("""SELECT id FROM messages WHERE role = 'user' AND NOT undone
                         AND id NOT IN (SELECT rowid FROM message_words)""").fetchall() == []
    db.row_factory = sqlite3.Row
    rows = db.execute("SELECT session_id AS session, role, body FROM messages ORDER BY id")
    print(json.dumps([dict(row) for row in rows]))
`;

/** Every message, as {session, role, body}, once Python's SQLite has found the database sound. */
export async function checkedMessages(home) {
  const args = ["-c", INSPECT, home.path(".hermes/state.db")];
  const { code, stdout, stderr } = await start(home, "python3", args).ended;
  assert.equal(code, 0, stderr);
  return JSON.parse(stdout);
}

/** Runs statements on the home's own database. */
export async function runSql(home, statements) {
  const script = "import sqlite3, sys; sqlite3.connect(sys.argv[1]).executescript(sys.argv[2])";
  const args = ["-c", script, home.path(".hermes/state.db"), statements];
  const { code, stderr } = await start(home, "python3", args).ended;
  assert.equal(code, 0, stderr);
}
