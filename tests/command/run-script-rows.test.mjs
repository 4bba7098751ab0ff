// How a terminal shows the calls of a script.
import assert from "node:assert/strict";
import { test } from "node:test";

import { hermes, homeWith } from "../support/command.mjs";
import { scriptedServer } from "../support/programs.mjs";
import { hermesOnScreen } from "../support/screen.mjs";
import { callReply, inOrder } from "../support/scripted-model.mjs";

test("a script's calls stand behind a bar, live and in a saved chat", async (t) => {
  const code = "await tools.mcp__s__echo({ a: 2 }); await tools.mcp__s__fail()";
  const replies = inOrder(callReply("run_script", { code }), { text: "Fin." });
  const { home } = await homeWith(t, replies, () => ({ s: scriptedServer() }));
  const { stderr } = await hermes(home, ["chat", "-q", "go"]);
  assert.match(stderr, /^→ run_script ƒ await.*\n│ → s echo \{"a":2\}\n│ ✓ s echo/m);
  assert.match(stderr, /^│ ✗ s fail: it went wrong\n✗ run_script/m);

  const screen = hermesOnScreen(home, ["--tui", "-c"]);
  await screen.sees("Fin.");
  assert.match(screen.text(), /^│ ✓ s echo \(\d+ ms\) \{"a":2\}\n│ ✗ s fail.*\n✗ run_script/m);
});
