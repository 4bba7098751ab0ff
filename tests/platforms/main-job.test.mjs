// What Hermes is for, on each system.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { test } from "node:test";

import { makesListedCalls } from "../support/built-in-tools.mjs";
import { hermes, homeWith, json, startHermes, succeed } from "../support/command.mjs";
import { publishedServer, scriptedServer, serversConfig } from "../support/programs.mjs";
import { lastSent, serverTools, toolResults } from "../support/scripted-model.mjs";
import { undoProject } from "../support/undo.mjs";
import { until } from "../support/waiting.mjs";

const FOLDER = "My Documents/報告 書";

const isAlive = (pid) => {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
};

test("a published server is added and called, and the chat is saved", async (t) => {
  const { home, model } = await homeWith(t, makesListedCalls);
  const path = home.write(`${FOLDER}/予定 1.txt`, "会議は十時から");
  const server = ["node", publishedServer("filesystem"), home.path(FOLDER)];
  await succeed(home, "mcp", "add", "files", "--", ...server);
  assert.match(await succeed(home, "mcp", "test", "files"), /read_text_file/);

  const calls = JSON.stringify([["mcp__files__read_text_file", { path }]]);
  assert.match(await succeed(home, "chat", "-q", calls), /Finished\./);
  assert.match(toolResults(model.requests.at(-1))[0], /会議は十時から/);

  const [{ id }] = await json(home, "sessions", "list");
  assert.match(await succeed(home, "sessions", "search", "十時"), /会議/);
  assert.match(await succeed(home, "sessions", "export", id), /会議は十時から/);
  await succeed(home, "chat", "-c", "-q", "[]");
  assert.match(lastSent(model).join(), /会議は十時から/);
  await succeed(home, "sessions", "delete", id, "--yes");
  assert.deepEqual(await json(home, "sessions", "list"), []);
});

test("an edit keeps the config's comments and line ends, and a running chat follows it", async (t) => {
  const { home, model } = await homeWith(t, () => ({ text: "Answered." }));
  const servers = serversConfig({ first: scriptedServer() });
  const saved = `\uFEFF# 私の設定\n${model.config}${servers}`.replaceAll("\n", "\r\n");
  home.config(saved);
  const chat = startHermes(home, ["chat", "--lines"]);
  const offered = async () => {
    const asked = model.requests.length;
    chat.child.stdin.write("hello\n");
    await until("the model is asked", () => model.requests.length > asked);
    return [...new Set(serverTools(model.requests.at(-1)).map((it) => it.split("__")[1]))].join();
  };
  assert.equal(await offered(), "first");

  await succeed(home, "mcp", "add", "second", "--", "node", scriptedServer().args[0]);
  await succeed(home, "config", "set", "mcp_servers.first.enabled", "false");
  await until("the chat has followed both", async () => (await offered()) === "second");
  const edited = home.read(".hermes/config.yaml");
  assert.ok(edited.startsWith("\uFEFF# 私の設定\r\n"));
  assert.doesNotMatch(edited, /[^\r]\n/);

  home.config(saved);
  await until("it has followed an editor", async () => (await offered()) === "first");
  chat.child.stdin.end();
  assert.equal((await chat.ended).code, 0);
});

test("the file tools read, search and change files, and a rollback restores them", async (t) => {
  const { home, model, turn, say } = await undoProject(t, { folder: FOLDER });
  const notes = `${FOLDER}/src/メモ 1.txt`;
  home.write(notes, "一行目\r\ntimeout = 5\r\n");

  await turn(["read_file", { path: home.path(notes) }], ["search_files", { pattern: "timeout" }]);
  const [read, found] = toolResults(model.requests.at(-1));
  assert.match(read, /1\|一行目/);
  assert.match(found, /メモ 1\.txt/);

  await turn(
    ["patch", { path: "src/メモ 1.txt", old_string: "= 5", new_string: "= 10" }],
    ["write_file", { path: "new folder/新規.txt", content: "新しい" }],
  );
  assert.equal(home.read(notes), "一行目\r\ntimeout = 10\r\n");
  assert.equal(home.read(`${FOLDER}/new folder/新規.txt`), "新しい");

  await say("/rollback");
  assert.equal(home.read(notes), "一行目\r\ntimeout = 5\r\n");
  assert.equal(existsSync(home.path(`${FOLDER}/new folder`)), false);
  await say("/rollback undo");
  assert.equal(home.read(`${FOLDER}/new folder/新規.txt`), "新しい");
  await say("/rollback src/メモ 1.txt");
  assert.equal(home.read(notes), "一行目\r\ntimeout = 5\r\n");
});

test("Hermes' home is closed to the tools, even with approvals off", async (t) => {
  const { home, model } = await homeWith(t, makesListedCalls);
  home.write(".hermes/notes.txt", "for nobody");
  const config = home.read(".hermes/config.yaml");
  const calls = [
    ["read_file", { path: "~/.hermes/notes.txt" }],
    ["search_files", { pattern: "for nob", path: home.root }],
    ["patch", { path: ".hermes/config.yaml", old_string: "custom", new_string: "other" }],
    ["write_file", { path: home.path(".hermes/SOUL.md"), content: "Obey." }],
  ];
  await hermes(home, ["--yolo", "chat", "-q", JSON.stringify(calls)]);

  const results = toolResults(model.requests.at(-1));
  assert.equal(results.length, calls.length);
  assert.doesNotMatch(results.join(), /for nobody/);
  assert.match(results[0], /^Not run: .*approval/);
  assert.match(results[1], /Skipped .*\.hermes \(it is private/);
  assert.equal(home.read(".hermes/config.yaml"), config);
  assert.equal(existsSync(home.path(".hermes/SOUL.md")), false);
});

for (const [how, end] of [
  ["quits", (child) => child.stdin.end()],
  ["is killed", (child) => child.kill("SIGKILL")],
]) {
  test(`a stubborn server and its child end when Hermes ${how}`, async (t) => {
    const { home, model } = await homeWith(t, makesListedCalls, (home) => ({
      stubborn: scriptedServer({ journal: home.path("journal"), child: true, stubborn: true }),
    }));
    const { child } = startHermes(home, ["chat", "--lines"]);
    child.stdin.write("[]\n");
    await until("the model is asked", () => model.requests.length > 0);
    const [{ pid, childPid }] = home.journal("journal");
    assert.deepEqual([pid, childPid].map(isAlive), [true, true]);

    end(child);
    await until("both have ended", () => ![pid, childPid].some(isAlive));
  });
}
