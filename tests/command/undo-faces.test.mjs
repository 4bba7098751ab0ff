import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { test } from "node:test";

import { homeWithApp } from "../support/chat-apps.mjs";
import { hermes, hermesInTerminal, homeWith } from "../support/command.mjs";
import { endedRuns, startGateway } from "../support/gateway.mjs";
import { calling, followsJson } from "../support/json-model.mjs";
import { hermesOnScreen } from "../support/screen.mjs";
import { inOrder } from "../support/scripted-model.mjs";
import { startTelegram } from "../support/telegram.mjs";

const WRITES = calling("write_file", { path: "note.txt", content: "hello\n" });

test("the full screen shows changes, a diff, a rollback and the mode", async (t) => {
  const { home } = await homeWith(t, followsJson);
  home.write("project/.keep");
  const args = ["--tui", "--mode", "plan", "chat", "--folder", "project"];
  const screen = hermesOnScreen(home, args, { rows: 50, cols: 100 });
  await screen.at("plan mode", "think\r");
  await screen.at("To carry the plan out, type /mode auto", "/mode auto\r");
  await screen.at("Mode: auto", `${WRITES}\r`);
  await screen.at("1 file changed, +1 −0", "/diff 1\r");
  await screen.at("note.txt +1 -0 (new)", "/rollback 1\r");
  await screen.sees("removed note.txt");
  assert.equal(screen.text().match(/Rolled back/g).length, 1);
  assert.doesNotMatch(screen.text(), /plan mode/);
  assert.ok(!existsSync(home.path("project/note.txt")));
});

test("in the classic terminal a stopped turn is summed up, and /undo offers its files", async (t) => {
  const { home } = await homeWith(t, followsJson);
  home.write("project/.keep");
  const terminal = hermesInTerminal(home, ["--yolo", "chat", "--folder", "project"]);
  await terminal.sees("> ");
  terminal.type(`${calling("terminal", { command: "echo a > a; echo $((6*7)); sleep 60" })}\r`);
  await terminal.sees("│ 42");
  terminal.type("\x03");
  await terminal.sees("1 file changed, +1 −0");
  await terminal.sees("> ");
  terminal.type("/undo\r");
  await terminal.sees("still there (a). /rollback takes them back too.");
  await terminal.sees("sleep 60");
  terminal.type("\x15/rollback\r");
  await terminal.sees("removed a");
  assert.ok(!existsSync(home.path("project/a")));
});

test("--mode is saved with the chat, and a plan says how to carry it out", async (t) => {
  const { home } = await homeWith(t, followsJson);
  const planned = await hermes(home, ["chat", "--mode", "plan", "-q", "think"]);
  assert.match(planned.stderr, /To carry the plan out: hermes chat -r \S+ --mode auto/);
  assert.match((await hermes(home, ["chat", "-c", "-q", "/mode"])).stderr, /Mode: plan/);
  const changed = await hermes(home, ["--mode", "ask", "chat", "-c", "-q", "/mode"]);
  assert.match(changed.stderr, /Mode: ask/);
  assert.match((await hermes(home, ["--mode", "fast"])).stderr, /plan, ask, auto/);
  assert.match((await hermes(home, ["chat", "-q", "/mode plan"])).stderr, /only in an interactive/);
});

test("a chat app shows changes, a diff and a rollback", async (t) => {
  const telegram = await startTelegram(t);
  const { home } = await homeWithApp(t, telegram);
  await startGateway(home);
  const exchange = (text, pattern) => telegram.write(text) && telegram.sees(pattern);
  await exchange(WRITES, /1 file changed, \+1 −0/);
  await exchange("/diff", /note\.txt \(\+1 −0, new\).*\+hello/s);
  await exchange("/rollback", /Rolled back 1 file\..*removed note\.txt/s);
  assert.ok(!existsSync(home.path(".hermes/workspace/note.txt")));
});

test("a job that changed files still has its reply", async (t) => {
  const { home } = await homeWith(t, inOrder({ calls: [JSON.parse(WRITES)] }, { text: "Noted." }));
  await startGateway(home);
  await hermes(home, ["cron", "create", "1h", "Take a note", "--name", "note"]);
  await hermes(home, ["cron", "run", "note"]);
  const [{ reply, session }] = await endedRuns(home, 1);
  assert.equal(reply, "Noted.");
  assert.match((await hermes(home, ["chat", "-r", session, "-q", "/diff"])).stdout, /\+hello/);
});

test("the full screen shows a failure once, with the turn's changes after it", async (t) => {
  const script = inOrder({ calls: [JSON.parse(WRITES)] }, { status: 400, error: "out of order" });
  const { home } = await homeWith(t, script);
  home.write("project/.keep");
  const screen = hermesOnScreen(home, ["--tui", "chat", "--folder", "project"], { cols: 120 });
  await screen.at("scripted", "go\r");
  await screen.at("1 file changed", "/title done\r");
  await screen.sees('called "done"');
  assert.equal(screen.text().match(/out of order/g).length, 1);
});
