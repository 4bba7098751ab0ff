import assert from "node:assert/strict";
import { test } from "node:test";

import { homeWith, start } from "../support/command.mjs";
import { hermesProgram, scriptedServer } from "../support/programs.mjs";
import { serverTools } from "../support/scripted-model.mjs";

test("more servers start than the inherited limit on open files has room for", async (t) => {
  const names = Array.from({ length: 16 }, (_, index) => `server${index}`);
  const server = scriptedServer({ tools: [{ name: "only" }] });
  const { home, model } = await homeWith(
    t,
    () => ({ text: "Hello." }),
    () => Object.fromEntries(names.map((name) => [name, server])),
  );

  const question = ["chat", "--no-stdin", "-q", "hi"];
  // Each server takes three, so this is what seventy servers are to the 256 of macOS.
  const words = ["-c", 'ulimit -Sn 48 && exec "$@"', "sh", hermesProgram, ...question];
  const { code, stderr } = await start(home, "sh", words).ended;
  assert.equal(code, 0, stderr);
  assert.equal(serverTools(model.requests[0]).length, names.length, stderr);
});
