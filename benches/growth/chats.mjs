// Long chats, long messages and full homes, through the command. A name gives the larger input.
import assert from "node:assert/strict";

import { lastSaid } from "../../tests/support/scripted-model.mjs";
import { DONE } from "../stage.mjs";
import { streamed } from "../streaming.mjs";
import { linesUpTo, list, log, pieces, prose, words } from "../texts.mjs";

// A database of Hermes Agent, in which every exchange has a call.
const OTHER_PROGRAM = `
import json
chats, exchanges = map(int, sys.argv[2:])
db.executescript("""
  CREATE TABLE sessions (id TEXT PRIMARY KEY, title TEXT, started_at REAL);
  CREATE TABLE messages (id INTEGER PRIMARY KEY, session_id TEXT, role TEXT, content TEXT,
                         tool_call_id TEXT, tool_calls TEXT, timestamp REAL)""")
for chat in range(chats):
    db.execute("INSERT INTO sessions VALUES (?, ?, 1e9)", (f"chat{chat}", f"Chat {chat}"))
    for n in range(exchanges):
        text = " ".join(f"w{(n * 31 + at) * 7919 % 5000}" for at in range(40))
        calls = json.dumps([{"id": f"c{n}", "function": {"name": "weather", "arguments": "{}"}}])
        rows = [("user", text, None, None), ("assistant", "", None, calls),
                ("tool", text, f"c{n}", None), ("assistant", text, None, None)]
        db.executemany("INSERT INTO messages VALUES (NULL, ?, ?, ?, ?, ?, 1e9)",
                       [(f"chat{chat}", *row) for row in rows])`;

const IMPORT = ["import-agent", "hermes", "--yes"];

/** Imports that many chats, and resolves with the id of one. */
export async function imported(stage, chats, exchanges) {
  await stage.sql(".hermes/state.db", OTHER_PROGRAM, chats, exchanges);
  await stage.run(IMPORT);
  return stage.latestChat();
}

export const longChat = (stage, scale) => imported(stage, 1, 250 * scale);

/** The work of a command, which must print `expected`. */
export const printing = (stage, args, expected, input) => async () => {
  const cost = await stage.run(args, input);
  assert.ok(cost.stdout.includes(expected), `${args.join(" ")}: ${cost.stdout.slice(0, 300)}`);
  return cost;
};

const inLongChat = (work) => async (stage, scale) => work(stage, await longChat(stage, scale));
const slash = (command) =>
  inLongChat((stage, id) =>
    printing(stage, ["chat", "--lines", "-r", id], DONE, `${command}\ngo\n`),
  );
const exported = (format) =>
  inLongChat((stage, id) => printing(stage, ["sessions", "export", id, "--format", format], "w0"));
const turn = (stage, flags = [], input = "") =>
  printing(stage, ["chat", ...flags, "-q", "go"], DONE, input);

const importing = (size) => async (stage, scale) => {
  await stage.sql(".hermes/state.db", OTHER_PROGRAM, ...size(scale));
  return async () => {
    const cost = await stage.run(IMPORT);
    const pruned = await stage.run(["sessions", "prune", "--older-than", "1", "--yes"]);
    assert.match(pruned.stdout, new RegExp(`${size(scale)[0]} chat`));
    return { cpu: cost.cpu + pruned.cpu };
  };
};

const replying = (text, flags) => (stage, scale) => {
  stage.script = () => ({ text: [...pieces(text(20_000 * scale)), `\n\n${DONE}`] });
  return turn(stage, flags);
};
const drawing = (text, isTui) => (stage, scale) => () =>
  streamed(stage, text(2000 * scale), { isTui });
const oneLine = (bytes) => linesUpTo(bytes, (n) => `${words(n, 10)} `);
const oneWord = (bytes) => Buffer.from(log(bytes * 0.75)).toString("base64");

const attaching = (name, text) => (stage, scale) =>
  turn(stage, ["-a", stage.home.write(name, text(300_000 * scale))]);

export const CHATS = {
  "Resuming a chat of 10,000 messages": inLongChat((stage, id) => turn(stage, ["-r", id])),
  "Exporting it as Markdown": exported("markdown"),
  "Exporting it as JSON": exported("json"),
  "/branch in it": slash("/branch"),
  "/history in it": slash("/history"),
  "/compress in it": slash("/compress"),
  "Importing and pruning it": importing((scale) => [1, 250 * scale]),
  "Importing and pruning 500 chats": importing((scale) => [50 * scale, 2]),
  "A reply of 200 kB, piped": replying(prose),
  "A reply of 200 kB, as events": replying(prose, ["--stream-json"]),
  "A reply that is one word of 200 kB": replying(oneWord),
  "A list of 20 kB, in a terminal": drawing(list, false),
  "A paragraph of 20 kB, in a terminal": drawing(oneLine, false),
  "The same in the TUI": drawing(oneLine, true),
  "Prose of 20 kB, in the TUI": drawing(prose, true),
  "Piping in 900 kB": (stage, scale) => turn(stage, [], log(90_000 * scale)),
  "Attaching 3 MB of text": attaching("big.log", log),
  "Attaching 20 files": (stage, scale) => {
    const file = (_, n) => ["-a", stage.home.write(`${n}.txt`, log(20_000, n))];
    return turn(stage, Array.from({ length: 2 * scale }, file).flat());
  },
  "A turn with 1,000 skills": (stage, scale) => {
    for (let n = 0; n < 100 * scale; n += 1) {
      const head = `---\nname: skill-${n}\ndescription: ${words(n, 12)}\n---\n`;
      stage.home.write(`.hermes/skills/skill-${n}/SKILL.md`, head + prose(2000));
    }
    return turn(stage);
  },
  "Adding to 5,000 memories": (stage, scale) => {
    stage.configure("memory: {memory_char_limit: 1000000}\n");
    const entries = Array.from({ length: 500 * scale }, (_, n) => `${n} ${words(n, 10)}`);
    return () => {
      stage.home.write(".hermes/memories/MEMORY.md", entries.join("\n§\n"));
      const add = { action: "add", target: "memory", content: "Likes tea" };
      return stage.turn([{ name: "memory", arguments: add }], /saved|added/i);
    };
  },
  "Masking 1,000 known secrets in 900 kB": (stage, scale) => {
    const secret = (n) => `hidden-${words(n, 4).replaceAll(" ", "-")}-${n}`;
    const names = Array.from({ length: 100 * scale }, (_, n) => `S${n}_TOKEN=${secret(n)}\n`);
    stage.home.write(".hermes/.env", names.join(""));
    const text = linesUpTo(90_000 * scale, (n) => `${words(n, 8)} ${secret(n % names.length)}\n`);
    return async () => {
      const cost = await turn(stage, [], text)();
      assert.doesNotMatch(JSON.stringify(lastSaid(stage.last)), /hidden-/);
      return cost;
    };
  },
  "The report on 100,000 bookings": async (stage, scale) => {
    await stage.book(10_000 * scale);
    return printing(stage, ["budget"], "credits");
  },
  "The same as CSV": async (stage, scale) => {
    await stage.book(10_000 * scale);
    return printing(stage, ["budget", "--csv"], "credits");
  },
};
