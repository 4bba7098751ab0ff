import assert from "node:assert/strict";
import { test } from "node:test";

import { processesOf } from "../support/processes.mjs";
import { start } from "../support/command.mjs";
import { killEachKind } from "../support/kills/index.mjs";
import { hermesProgram, serversConfig } from "../support/programs.mjs";
import { scratch } from "../support/scratch.mjs";
import { until } from "../support/waiting.mjs";

test("kills in chats, compressions, installs and edits lose and leave nothing", (t) =>
  killEachKind(t, 3));

test("a kill in the instant after a server has started does not leave it behind", async (t) => {
  const home = scratch(t);
  home.after(() => processesOf(home).forEach(({ pid }) => process.kill(pid, "SIGKILL")));
  home.config(serversConfig({ deaf: { command: "sleep", args: ["600"] } }));
  // strace holds the engine back each time that it has made a process, which runs meanwhile.
  const makers = "clone,clone3,?vfork";
  const held = ["-e", `trace=${makers}`, "-e", `inject=${makers}:delay_exit=500ms`];
  const args = ["-Dfqq", "-o", "/dev/null", ...held, hermesProgram, "mcp", "test", "deaf"];
  const engine = start(home, "strace", args);
  const runs = () => processesOf(home).some(({ command }) => command.endsWith("sleep 600 "));
  await until("the server runs", runs);
  assert.ok(engine.child.kill("SIGKILL"));
  await until("the server has ended", () => !runs());
});
