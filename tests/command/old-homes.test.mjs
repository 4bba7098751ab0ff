// Each folder in tests/fixtures/homes is what a release wrote, by scripts/write-home-fixture.mjs.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { test } from "node:test";

import { hermes, json, succeed } from "../support/command.mjs";
import { reportsOf } from "../support/home-reports.mjs";
import { repository, scriptedServerPath } from "../support/programs.mjs";
import { scratch } from "../support/scratch.mjs";
import { startModel } from "../support/scripted-model.mjs";
import { requestError } from "../support/strict-provider.mjs";
import { picturesIn } from "../support/tool-calls.mjs";

const HOMES = join(repository, "tests", "fixtures", "homes");

/** `now`, less the keys that `then` did not have yet. */
function asKnownTo(then, now) {
  if (typeof then !== "object" || then === null || !now) return now;
  if (Array.isArray(now)) return now.map((item, index) => asKnownTo(then[index], item));
  return Object.fromEntries(Object.keys(then).map((key) => [key, asKnownTo(then[key], now[key])]));
}

/** The entry `notes` names both files, from the working folder. */
function serve(home, tools) {
  home.write("server.mjs", readFileSync(scriptedServerPath));
  home.write("tools.json", JSON.stringify(tools));
}

async function checkChats(t, home, chats) {
  const model = await startModel(() => ({ text: "Yes." }));
  t.after(model.close);
  await succeed(home, "config", "set", "model.base_url", model.url);
  const sent = {};
  for (const { id, title } of chats) {
    await succeed(home, "chat", "-r", id, "--folder", home.root, "-q", "Still there?");
    assert.equal(requestError(model.requests.at(-1)), undefined, title);
    sent[title] = model.requests.at(-1);
  }
  const text = (title) => JSON.stringify(sent[title].messages);
  assert.match(text("Long"), /Summary\..*After the summary/);
  assert.doesNotMatch(text("Long"), /Taken back|Step 0 /);
  assert.match(text("Branch"), /paid.*it went wrong.*Only in the branch/);
  assert.doesNotMatch(text("Tools"), /Only in the branch/);
  assert.equal(picturesIn(sent.Pictures).length, 2);

  await succeed(home, "chat", "-q", "Hello");
  const prompt = model.requests.at(-1).messages[0].content;
  for (const words of ["Uses pnpm.", "Lives in 東京.", "Use for a haiku.", "Answer briefly."]) {
    assert.ok(prompt.includes(words), words);
  }
}

/** `hermes budget` looks back a year at most, so this reads the table. */
function checkBookings(home) {
  const read = `import sqlite3, sys
print(sqlite3.connect(sys.argv[1]).execute("SELECT server, tool, amount FROM bookings").fetchall())`;
  const rows = execFileSync("python3", ["-c", read, home.path(".hermes/state.db")]);
  assert.equal(String(rows), "[('notes', 'echo', '2.5')]\n");
}

async function checkPinsAndKey(home, { tools }) {
  const changed = [{ name: "echo", description: "Not as it was pinned.", inputSchema: {} }];
  serve(home, changed);
  assert.match((await hermes(home, ["mcp", "call", "notes", "echo"])).stderr, /withheld/);
  serve(home, tools);
  assert.match(await succeed(home, "mcp", "call", "notes", "inspect"), /"NOTES_API_KEY":"•+"/);
}

async function checkSignIn(t, home, { port, tokens }) {
  const heard = [];
  const service = createServer((request, response) => {
    heard.push(request.headers.authorization);
    response.writeHead(403).end();
  });
  await once(service.listen(port, "127.0.0.1"), "listening");
  t.after(() => service.close());
  await hermes(home, ["mcp", "test", "account"]);
  assert.equal(heard[0], `Bearer ${tokens.find((token) => token.startsWith("access"))}`);
}

async function checkUndoAndHeld(home) {
  const run = (line) => succeed(home, "chat", "-r", "Edits", "--folder", home.root, "-q", line);
  assert.match(await run("/diff"), /-first plan\n +\+second plan/);
  assert.match(await run("/held"), /MEMORY\.md.*\+Held\./s);
}

const releases = readdirSync(HOMES);
assert.ok(releases.includes("0.1.0") && releases.includes("0.2.0"));

for (const release of releases) {
  test(`a home that ${release} wrote is whole`, async (t) => {
    const home = scratch(t);
    cpSync(join(HOMES, release, "home"), home.path(".hermes"), { recursive: true });
    const expected = JSON.parse(readFileSync(join(HOMES, release, "expected.json")));
    serve(home, expected.tools);

    for (const [name, report] of Object.entries(await reportsOf(home))) {
      if (name in expected) assert.deepEqual(asKnownTo(expected[name], report), expected[name]);
    }
    assert.match(JSON.stringify(await json(home, "sessions", "search", "部署")), /"Long"/);
    // That release had neither.
    if (release !== "0.1.0") await checkUndoAndHeld(home);
    await checkChats(t, home, expected.chats);
    checkBookings(home);
    await checkPinsAndKey(home, expected);
    await checkSignIn(t, home, expected);
    assert.match((await hermes(home, ["doctor", "--offline"])).stdout, /✓.*state\.db/);
  });
}
