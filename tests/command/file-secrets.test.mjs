// The file tools neither show a secret nor answer questions about one.
import assert from "node:assert/strict";
import { generateKeyPairSync, randomBytes, randomUUID } from "node:crypto";
import { readdirSync, symlinkSync } from "node:fs";
import { test } from "node:test";

import { hermesInTerminal, start, succeed } from "../support/command.mjs";
import { patch, read, replace, search, write } from "../support/file-calls.mjs";
import { project } from "../support/built-in-tools.mjs";
import { toolResults } from "../support/scripted-model.mjs";
import { withTools } from "../support/tool-calls.mjs";

const KEY = "sk-test-0123456789abcdefghijklmnop";
const MASK = "••••••••";

async function projectWithKey(t) {
  const made = await project(t);
  made.home.write(".hermes/.env", `OPENAI_API_KEY=${KEY}\n`);
  made.home.write("project/app.ini", `name=“app”\r\nkey=${KEY} # old\r\nport=1\r\n`);
  return made;
}

test("a right guess at a secret gets the same answer as a wrong one", async (t) => {
  const { call } = await projectWithKey(t);
  const guesses = (start) => [
    ...["", "|•", "|=\\W", "|=\\B", "|^key=.{8} "].map((or) => search(`${start}${or}`)),
    search(start, { output_mode: "count" }),
    replace("app.ini", `key=${start}`, "key="),
    replace("app.ini", `name="app"\nkey=${start}`, "key="),
    patch("*** Update File: app.ini", `@@ key=${start}`, "-port=1", "+port=1"),
  ];
  const right = await call(...guesses("sk-test-01"));
  assert.deepEqual(right, await call(...guesses("sk-test-99")));
  assert.deepEqual(right.slice(0, 2), ["No matches.", `app.ini:2:key=${MASK} # old`]);
});

test("edits around a masked value work, and the mask is never written", async (t) => {
  const { home, model, call } = await projectWithKey(t);
  const told = await call(
    replace("app.ini", 'name="app"\nkey=•', "x"),
    replace("app.ini", "• # old\n", "\n"),
    replace("app.ini", "port=1", `port=${MASK}`),
    replace("app.ini", " # old", " # new"),
    patch("*** Update File: app.ini", "@@ key=", "-port=1", "+port=2"),
    read("app.ini"),
    patch("*** Delete File: app.ini"),
  );
  assert.match(told[0], /Copy that exactly:\nname=“app”\nkey=•\n/);
  assert.match(told[1], /would change or delete a hidden secret/);
  assert.match(told[2], /^Not run: .* a secret that is hidden/);
  assert.match(told[6], /holds a hidden secret/);
  assert.equal(home.read("project/app.ini"), `name=“app”\r\nkey=${KEY} # new\r\nport=2\r\n`);
  assert.ok(!model.rawRequests.join().includes(KEY.slice(0, 12)));
});

test("a file with a masked line is not replaced, even by a right guess", async (t) => {
  const { home, call } = await projectWithKey(t);
  home.write("project/.env", "PORT=1\nDB_PASSWORD=root\n");
  home.write("project/other", "a\n");
  const told = await call(
    read(".env"),
    write(".env", "PORT=2\n"),
    write(".env", "PORT=2\nDB_PASSWORD=toor\n"),
    write(".env", "PORT=2\nDB_PASSWORD=root\n"),
    patch("*** Add File: .env", "+PORT=2"),
    patch("*** Update File: other", "*** Move to: .env", "@@", "-a", "+b"),
  );
  for (const refusal of told.slice(1)) assert.match(refusal, /holds a hidden secret/);
  assert.equal(home.read("project/.env"), "PORT=1\nDB_PASSWORD=root\n");
});

test("a key in an address's path is masked in a file, and in a server's entry", async (t) => {
  const [hook, key] = [randomBytes(34).toString("hex"), randomUUID()];
  const config = `mcp_servers: {s: {url: "http://127.0.0.1:9/u/${key}/rpc", enabled: false}}`;
  const { home, call } = await project(t, { config });
  home.write("project/notes", `https://discord.com/api/webhooks/1234/${hook} ${key}`);
  const [page] = await call(read("notes"));
  assert.equal(page, `1|https://discord.com/api/webhooks/1234/${MASK} ${MASK}`);
  assert.match(await succeed(home, "config", "get", "mcp_servers.s.url"), /\/u\/•{8}\/rpc/);
});

test("no line of a private key shows in a hit, its context or a page", async (t) => {
  const { home, model, call } = await project(t);
  const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-384" });
  const pem = privateKey.export({ type: "pkcs8", format: "pem" });
  const body = pem.split("\n").slice(1, -2);
  home.write("project/deploy.txt", `before\n${pem}after\n`);
  // Here the key lies across the place where a long file is cut into pieces.
  home.write("project/long.txt", `${"-\n".repeat((128 << 10) - 50)}${pem}`);
  const told = await call(
    search("^after", { context: 20 }),
    search("[A-Za-z0-9+/]{20}"),
    read("deploy.txt", { offset: 4, limit: 1 }),
    replace("deploy.txt", "PRIVATE KEY", "NOTE", { replace_all: true }),
    replace("deploy.txt", "after", "later"),
    read("long.txt", { offset: (128 << 10) - 47, limit: 1 }),
  );
  assert.match(told[0], new RegExp(`deploy.txt:${body.length + 4}:after$`));
  assert.equal(told[1], "No matches.");
  assert.match(told[3], /hidden secret/);
  assert.match(told[5], /^\d+\|•{8}\n/);
  assert.equal(home.read("project/deploy.txt"), `before\n${pem}later\n`);
  for (const line of body) assert.ok(!model.rawRequests.join().includes(line), line);
});

test("a search skips Hermes' home by any name, and says so", async (t) => {
  const { home, call } = await projectWithKey(t);
  symlinkSync(home.path(".hermes/.env"), home.path("project/settings"));
  const told = await call(
    search("OPENAI"),
    search("*", { target: "files" }),
    search("config.yaml", { target: "files", path: "../project/.." }),
  );
  assert.match(told[0], /^No matches.\n\[Skipped settings \(it is private/);
  assert.match(told[1], /^.keep\napp.ini\n\[Skipped settings \(it is private/);
  assert.match(told[2], /^No matches.\n\[Skipped \S*\/.hermes \(it is private/);
});

test("a search that starts in Hermes' home goes there after a yes", async (t) => {
  const { home, model } = await projectWithKey(t);
  const terminal = hermesInTerminal(home, ["chat"]);
  terminal.type(`${JSON.stringify([search("OPENAI", { path: "~/.hermes/.env" })])}\r`);
  await terminal.sees("[y/");
  terminal.type("y\r");
  await terminal.sees("Finished.");
  assert.match(toolResults(model.requests.at(-1))[0], /\.env:1:OPENAI_API_KEY=•{8}$/);
});

test("links that are swapped during a call lead no tool into Hermes' home", async (t) => {
  const { home, model, call } = await project(t);
  home.write(".hermes/private/note", "private words\n");
  home.write("project/open/note", "open words\n");
  symlinkSync(home.path(".hermes/private"), home.path("project/link"));
  const swapping = `const { renameSync } = require("fs");
    for (;;) for (const name of ["open", "link"]) try {
      renameSync("project/" + name, "project/x");
      for (const end = performance.now() + Math.random() * 4; performance.now() < end; );
      renameSync("project/x", "project/" + name);
    } catch { require("fs").rmSync("project/x", { recursive: true, force: true }); }`;
  const swapper = start(home, process.execPath, ["-e", swapping]);
  const round = (_, index) => [
    read("x/note"),
    search("words", { path: "x" }),
    write(`x/new${index}`, "x"),
  ];
  const told = await call(...Array.from({ length: 25 }, round).flat());
  swapper.child.kill();
  await swapper.ended;
  assert.equal(told.length, 75);
  assert.ok(!model.rawRequests.join().includes("private words"));
  assert.deepEqual(readdirSync(home.path(".hermes/private")), ["note"]);
});

test("a page from the middle of a large file is masked, and counts as read", async (t) => {
  const { home, call, callWith } = await projectWithKey(t);
  const filler = "Größe: nothing of note\r\n".repeat(50_000);
  home.write("project/large.log", Buffer.from(`${filler}key=${KEY}\r\n${filler}`, "latin1"));
  const [page] = await call(read("large.log", { offset: 50_000, limit: 2 }));
  assert.equal(
    page,
    `50000|Größe: nothing of note\n50001|key=${MASK}\n` +
      "[Lines 50000-50001 of 100001. Go on with offset 50002.]",
  );
  const [, refusal] = await callWith(["-c"], write("large.log", "short"));
  assert.match(refusal, /has read only a part/);
});

test("a file with a secret that the model itself wrote can be replaced", async (t) => {
  await withTools(t, { flags: ["--yolo"] }, async (call, { home }) => {
    const write = (content) => call("write_file", { path: "db.py", content });
    await write('DB = "postgresql://admin:Sup3rS3cret@localhost/app"\n');
    await write("DB = None\n");
    assert.equal(home.read("db.py"), "DB = None\n");
  });
});
