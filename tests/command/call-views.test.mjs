// How both terminal faces show the calls of built-in tools, and their questions.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { test } from "node:test";

import { hermesInTerminal, homeWith } from "../support/command.mjs";
import { hermesOnScreen, KEYS } from "../support/screen.mjs";
import { callReply, inOrder } from "../support/scripted-model.mjs";
import { fakeSudo, SUDO_PASSWORD } from "../support/sudo.mjs";

const run = (command) => callReply("terminal", { command });
const PATCH = callReply("patch", {
  mode: "replace",
  path: "a.txt",
  old_string: "old",
  new_string: "new",
});
const SLOW = "expr 100 + 1; until [ -e go ]; do sleep 0.1; done; expr 100 + 2; false";
const LATE = callReply("terminal", { command: "sleep 600", timeout: 1 });

test("a plain terminal shows risks, a diff, and each line of output once", async (t) => {
  const script = inOrder(run("ls\u200b; rm -rf a.txt"), PATCH, run(SLOW), LATE, { text: "Fin." });
  const { home } = await homeWith(t, script);
  home.write("project/a.txt", "old\n");
  const terminal = hermesInTerminal(home, ["chat", "--folder", "project"]);
  await terminal.sees("> ");
  terminal.type("Go\r");
  await terminal.sees("Run this command?");
  await terminal.sees("ls⟨U+200B⟩; rm -rf a.txt");
  await terminal.sees(`in ${home.path("project")}`);
  await terminal.sees("It can delete or overwrite data.");
  await terminal.sees("[y/N] ");
  terminal.type("always\r");
  await terminal.sees("cannot be allowed for that long");
  await terminal.sees("[y/N] ");
  terminal.type("n\r");
  await terminal.sees("✓ patch ✎ a.txt");
  await terminal.sees("+new");
  assert.ok(terminal.raw().includes("\x1b[31m  -old"));
  await terminal.sees("│ 101");
  home.write("project/go");
  await terminal.sees("exit code 1");
  await terminal.sees("Timed out after 1 s");
  await terminal.sees("Fin.");
  assert.deepEqual(terminal.screen().match(/│ 10\d/g), ["│ 101", "│ 102"]);
});

test("the full screen shows a write before it happens, and hides a password", async (t) => {
  const write = callReply("write_file", { path: "../away/b.txt", content: "far\n" });
  const script = inOrder(write, run("sudo expr 6000 + 42"), { text: "Fin." });
  const { home, model } = await homeWith(t, script);
  home.write("project/.keep");
  const env = { PATH: fakeSudo(home, "bin") };
  const screen = hermesOnScreen(home, ["chat", "--tui", "--folder", "project"], { env, rows: 32 });
  await screen.at("Message Hermes", "Go\r");
  await screen.sees("Write outside the working folder?");
  await screen.sees("+far");
  await screen.sees("A yes for this chat covers writes in");
  assert.doesNotMatch(screen.text(), /Always allow/);
  assert.ok(!existsSync(home.path("away")));
  await screen.at("Tab to answer", `\t${KEYS.right}\r`);
  await screen.at("administrator's rights", "\t\r");
  await screen.at("▸ Password:", `${SUDO_PASSWORD}\r`);
  await screen.sees("│ 6042");
  await screen.sees("Fin.");
  const kept = screen.raw() + model.rawRequests.join() + home.read(".hermes/input_history");
  assert.doesNotMatch(kept, /Sesame/);
});
