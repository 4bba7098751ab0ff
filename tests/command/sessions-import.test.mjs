// `hermes import-agent hermes`, on a database that is built from the documented schema.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { test } from "node:test";

import { hermes, hermesInTerminal, homeWith, json } from "../support/command.mjs";

const KEY = "sk-imported-0123456789abcdef";
const TRIP = "20250225_143052_a1b2c3";

// It ends without closing the database, so that the rows stay in the WAL.
const WRITER = `
import json, os, sqlite3, sys
db = sqlite3.connect(sys.argv[1], isolation_level=None)
db.executescript("""
  PRAGMA journal_mode = WAL;
  CREATE TABLE IF NOT EXISTS sessions (id TEXT PRIMARY KEY, source TEXT, title TEXT,
    model_config TEXT, parent_session_id TEXT, started_at REAL, end_reason TEXT, cwd TEXT);
  CREATE TABLE IF NOT EXISTS messages (id INTEGER PRIMARY KEY AUTOINCREMENT, session_id TEXT,
    role TEXT, content TEXT, tool_call_id TEXT, tool_calls TEXT, tool_name TEXT, timestamp REAL,
    active INTEGER DEFAULT 1, compacted INTEGER DEFAULT 0);
""")
for sql, values in json.load(sys.stdin):
    db.execute(sql, values)
os._exit(0)
`;

function insert(table, row) {
  const marks = Object.keys(row).map(() => "?");
  return [`INSERT INTO ${table} (${Object.keys(row)}) VALUES (${marks})`, Object.values(row)];
}

let clock = 1740493852.5;
const rows = (session_id, all) =>
  all.map((row) => insert("messages", { session_id, timestamp: clock++, ...row }));
const session = (id, more, messages) => [
  insert("sessions", { id, started_at: clock++, ...more }),
  ...rows(id, messages),
];
const write = (path, ...steps) =>
  execFileSync("python3", ["-c", WRITER, path], { input: JSON.stringify(steps.flat()) });

const user = (content) => ({ role: "user", content });
const reply = (content) => ({ role: "assistant", content });
const result = (tool_call_id, content) => ({ role: "tool", tool_call_id, content });
const calls = (...ids) => ({
  role: "assistant",
  tool_calls: JSON.stringify(
    ids.map((id) => ({ id, function: { name: "weather", arguments: `{"key": "${KEY}"}` } })),
  ),
});

const head = [user("Plan a trip"), reply("Where to?")];
const middle = [user("To Lisbon"), reply("When?")];
const tail = [user("In May"), calls("c1"), result("c1", "Sunny")];
const later = [reply("Go."), user("And a hotel?")];
const merged =
  "[PRIOR CONTEXT — for reference only; not a new message]\nAnd a hotel?\n\n" +
  "[END OF PRIOR CONTEXT — COMPACTION SUMMARY BELOW]\n\n[CONTEXT COMPACTION] second";
const parts = [{ type: "text", text: `Look, ${KEY}` }, { type: "image_url" }];
const odd = [
  { role: "system", content: "Be brief" },
  user(`\0json:${JSON.stringify(parts)}`),
  result("stray", "orphan"),
  calls("c1", "c2"),
  result("c2", "Rain"),
  { ...user("taken back"), active: 0 },
  user("Again"),
  calls("c1"),
];

const everything = () => [
  session(TRIP, { title: "Trip", end_reason: "compression" }, [...head, ...middle, ...tail]),
  session("next", { title: "Trip #2", parent_session_id: TRIP }, [
    ...[...head, reply("[CONTEXT SUMMARY]: first"), ...tail.with(2, result("c1", "[pruned]"))]
      .concat(later)
      .map((row) => ({ ...row, active: 0, compacted: 1 })),
    ...head,
    user(merged),
    reply("Booked."),
  ]),
  session(
    "branch",
    { title: "Other", parent_session_id: TRIP, model_config: '{"_branched_from": "x"}' },
    head,
  ),
  session("helper", { parent_session_id: TRIP, model_config: '{"_delegate_from": "x"}' }, head),
  session("../odd", { cwd: "/no/such/folder" }, odd),
  session("empty", {}, []),
];

async function outline(home, chat) {
  const { messages } = await json(home, "sessions", "export", chat);
  const brief = ({ blocks, text, note }) =>
    note ? `${note.text} keeps ${note.kept}` : (text ?? blocks.map((it) => it.text ?? "call")[0]);
  return messages.map(({ message }) => brief(message)).join(" | ");
}

test("chats are copied once, whole and masked, and the source keeps its bytes", async (t) => {
  const { home, model } = await homeWith(t, () => ({ text: "Here." }));
  home.write(".hermes/.env", `WEATHER_API_KEY=${KEY}\n`);
  const source = home.path(".hermes/state.db");
  write(source, ...everything());
  const bytes = () => ["", "-wal", "-shm"].map((ending) => readFileSync(source + ending));
  const before = bytes();
  assert.ok(before[1].includes("Lisbon") && !before[0].includes("Lisbon"));

  const unasked = await hermes(home, ["import-agent", "hermes"]);
  assert.match(unasked.stdout, /new +Trip {2}\(12 messages\)/);
  assert.match(unasked.stderr, /Nothing was changed/);
  await json(home, "import-agent", "hermes", "--dry-run");
  assert.deepEqual(await json(home, "sessions", "list"), []);

  const terminal = hermesInTerminal(home, ["import-agent", "hermes"]);
  await terminal.sees("Import 21 messages in 3 chats?");
  terminal.type("y\r");
  await terminal.sees("Imported 21 messages in 3 chats.");
  await terminal.ended;
  const trip =
    "Plan a trip | Where to? | To Lisbon | When? | In May | call | Sunny | " +
    "[CONTEXT SUMMARY]: first keeps 3 | Go. | And a hotel? | " +
    "[CONTEXT COMPACTION] second keeps 1 | Booked.";
  assert.equal(await outline(home, TRIP), trip);
  const { hits } = await json(home, "sessions", "search", "lisbon OR orphan OR taken OR brief");
  assert.deepEqual(
    hits.map((hit) => [hit.session, hit.created_at]),
    [[TRIP, 1740493855500]],
  );
  const listed = await json(home, "sessions", "list");
  assert.match((await hermes(home, ["import-agent", "hermes"])).stdout, /Nothing new to import/);
  assert.deepEqual(await json(home, "sessions", "list"), listed);
  assert.deepEqual(bytes(), before);
  assert.ok(!readFileSync(home.path(".hermes/sessions.db")).includes("0123456789abcdef"));
  assert.ok(!existsSync(home.path(".hermes/cache/import")));

  // The latest chat is the odd one.
  assert.match(listed[0].id, /^\d{8}_\d{6}_[0-9a-f]{6}$/);
  assert.equal((await hermes(home, ["chat", "-c", "-q", "Go on"])).stdout.trim(), "Here.");
  const sent = model.requests[0].messages.slice(1);
  const roles = "user assistant tool tool user assistant tool user";
  assert.equal(sent.map(({ role }) => role).join(" "), roles);
  const ids = sent.flatMap((it) => it.tool_calls ?? []).map(({ id }) => id);
  assert.equal(new Set(ids).size, 3);
  assert.deepEqual(
    sent.flatMap((it) => it.tool_call_id ?? []),
    ids,
  );

  // One chat goes on, and another is written anew with one more message.
  write(
    source,
    rows("next", [user("And a car?"), reply("Booked.")]),
    [["DELETE FROM messages WHERE session_id = 'branch'", []]],
    rows("branch", [...head, user("To Porto")]),
  );
  const { chats } = await json(home, "import-agent", "hermes", "--yes");
  assert.equal(chats.map((it) => `${it.state} ${it.messages}`).join(), "grown 2,grown 1,present 0");
  assert.equal(await outline(home, TRIP), `${trip} | And a car? | Booked.`);
  assert.equal(await outline(home, "Other"), "Plan a trip | Where to? | To Porto");
});

test("--from takes a file or its folder, and says why it cannot", async (t) => {
  const { home } = await homeWith(t, () => ({}));
  const refusal = async (...args) => {
    const { code, stderr } = await hermes(home, ["import-agent", ...args, "--yes"]);
    assert.equal(code, 1);
    return stderr;
  };
  assert.match(await refusal("hermes"), /nothing was found.*state\.db/s);
  assert.match(await refusal("codex", "--from", "x"), /--from is only for/);
  home.write("notes.txt", "no database ".repeat(100));
  assert.match(await refusal("hermes", "--from", "notes.txt"), /notes\.txt.*no database of Hermes/);
  assert.match(await refusal("hermes"), /nothing was found/);

  mkdirSync(home.path("old home"));
  write(home.path("old home/state.db"), session(TRIP, {}, head));
  const states = async (from) =>
    (await json(home, "import-agent", "hermes", "-y", "--from", from)).chats.map((it) => it.state);
  assert.deepEqual(await states("~/old home"), ["new"]);
  assert.deepEqual(await states("old home/state.db"), ["present"]);
});
