import assert from "node:assert/strict";
import { existsSync, rmSync, statSync } from "node:fs";
import { test } from "node:test";

import { hermes, homeWith, succeed } from "../support/command.mjs";
import { scriptedServer, serversConfig } from "../support/programs.mjs";
import { scratch } from "../support/scratch.mjs";
import { inOrder } from "../support/scripted-model.mjs";

const KEY = "tok-5f3a9c1e7b2d4f60a8";
const CHAT_TEXT = "my private question";
const ENGINE_LOG = ".hermes/logs/hermes.log";
const SERVER_LOG = ".hermes/logs/server-s.log";
const modeOf = (home, path) => statSync(home.path(path)).mode & 0o777;

/** A turn that calls a tool with the chat's text, and then fails with an error that quotes it. */
async function failedTurn(t, env) {
  const script = inOrder(
    { calls: [{ name: "mcp__s__echo", arguments: { text: CHAT_TEXT } }] },
    { status: 400, error: `you sent ${CHAT_TEXT} and ${KEY}` },
  );
  const { home } = await homeWith(t, script, () => ({
    s: scriptedServer({ stderr: "my key is ${SERVICE_TOKEN}\n" }),
  }));
  home.write(".hermes/.env", `SERVICE_TOKEN=${KEY}\n`);
  const { stderr } = await hermes(home, ["chat", "-q", `${CHAT_TEXT} ${KEY}`], { env });
  assert.match(stderr, /you sent/);
  return home;
}

test("the engine's log has a server's start and a model's failure, and no key or chat text", async (t) => {
  const home = await failedTurn(t);
  const log = home.read(ENGINE_LOG);
  assert.match(log, /^\S+ \S+ INFO \[\d+\] Server s: Started /m);
  assert.match(log, /WARN .* failed: HTTP 400$/m);
  assert.ok(!log.includes(KEY) && !log.includes(CHAT_TEXT), log);
  assert.equal(modeOf(home, ENGINE_LOG), 0o600);
  assert.equal((await hermes(home, ["logs"])).stdout, log);
});

test("the engine's log has more at HERMES_LOG=trace, still without a key", async (t) => {
  const log = (await failedTurn(t, { HERMES_LOG: "trace" })).read(ENGINE_LOG);
  assert.match(log, new RegExp(`DEBUG .* you sent ${CHAT_TEXT} and •+`));
  assert.ok(!log.includes(KEY));
});

test("a server's log is masked, private, and printed by a later process", async (t) => {
  const home = await failedTurn(t);
  const log = home.read(SERVER_LOG);
  assert.match(log, /hermes: Started [^]* stderr: my key is •+\n[^]* hermes: Stopped\.\n$/);
  assert.ok(!log.includes(KEY) && !log.includes(CHAT_TEXT), log);
  assert.deepEqual([modeOf(home, ".hermes/logs"), modeOf(home, SERVER_LOG)], [0o700, 0o600]);
  assert.equal((await hermes(home, ["mcp", "logs", "s"])).stdout, log);
});

test("a key of several lines that a server prints is not in its log", async (t) => {
  const home = scratch(t);
  const lines = ["MIIEvQIBADANBgkqhkiG9w0BAQEFAASC", "bKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj"];
  home.write(".hermes/.env", `SIGNING_KEY="${lines.join("\n")}"\n`);
  const args = ["-e", "console.error(process.env.SIGNING_KEY)"];
  const env = { SIGNING_KEY: "${SIGNING_KEY}" };
  home.config(serversConfig({ s: { command: process.execPath, args, env } }));
  await hermes(home, ["mcp", "test", "s"]);
  const log = home.read(SERVER_LOG);
  assert.match(log, /stderr: •+/);
  assert.ok(!lines.some((line) => log.includes(line)), log);
});

test("a full log is rotated, and printing goes on into the older file", async (t) => {
  const home = scratch(t);
  home.config(serversConfig({ s: scriptedServer() }));
  const full = "an old line\n".repeat(100_000);
  home.write(SERVER_LOG, full);
  home.write(`${SERVER_LOG}.1`, "the oldest line\n");
  await hermes(home, ["mcp", "test", "s"]);

  assert.equal(home.read(`${SERVER_LOG}.1`), full);
  const current = home.read(SERVER_LOG);
  const lines = String(current.split("\n").length);
  const { stdout } = await hermes(home, ["mcp", "logs", "s", "-n", lines]);
  assert.equal(stdout, `an old line\n${current}`);
});

test("a log is masked for keys saved since, and is printed with a broken config too", async (t) => {
  const home = scratch(t);
  home.write(ENGINE_LOG, `it said ${KEY}\n`);
  home.write(".hermes/.env", `SERVICE_TOKEN=${KEY}\n`);
  assert.match((await hermes(home, ["logs"])).stdout, /^it said •+\n/);
  home.config("model: [");
  assert.match((await hermes(home, ["logs"])).stdout, /^it said /);
});

test("no log yet, or an unknown server, gets a clear line and makes no home", async (t) => {
  const home = scratch(t);
  rmSync(home.path(".hermes"), { recursive: true, force: true });
  const empty = await hermes(home, ["logs"]);
  assert.deepEqual([empty.code, empty.stdout], [0, ""]);
  assert.match(empty.stderr, /Nothing is logged yet in .*hermes\.log/);
  const unknown = await hermes(home, ["mcp", "logs", "absent"]);
  assert.equal(unknown.code, 1);
  assert.match(unknown.stderr, /absent/);
  assert.ok(!existsSync(home.path(".hermes")));

  home.config(serversConfig({ s: scriptedServer() }));
  assert.match((await hermes(home, ["mcp", "logs", "s"])).stderr, /Nothing is logged yet/);
});

test("a key that was saved after it was logged is masked, even while the config is broken", async (t) => {
  const { home } = await homeWith(t, () => ({ text: "Hi." }));
  const key = "late-0123456789abcdef";
  home.write(".hermes/logs/hermes.log", `2026-01-01 00:00:00 WARN it said ${key}\n`);
  home.write(".hermes/.env", `LATE_API_KEY=${key}\n`);
  home.config("model: [\n");
  const { stdout } = await hermes(home, ["logs"]);
  assert.match(stdout, /it said •+/);
  assert.ok(!stdout.includes(key));
});

test("a server's log goes with a deleted chat, and with the server", async (t) => {
  const home = await failedTurn(t);
  const older = [`${SERVER_LOG}.1`, ".hermes/logs/server-gone.log"];
  older.forEach((path) => home.write(path, CHAT_TEXT));
  const left = () => [SERVER_LOG, ...older, ENGINE_LOG].filter((it) => existsSync(home.path(it)));
  assert.equal(left().length, 4);
  await succeed(home, "sessions", "delete", "private question", "--yes");
  assert.deepEqual(left(), [ENGINE_LOG]);

  home.write(SERVER_LOG, CHAT_TEXT);
  await succeed(home, "mcp", "remove", "s", "--yes");
  assert.deepEqual(left(), [ENGINE_LOG]);
});
