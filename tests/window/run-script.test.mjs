import assert from "node:assert/strict";

import { homeWith } from "../support/command.mjs";
import { scriptedServer } from "../support/programs.mjs";
import { callReply, inOrder } from "../support/scripted-model.mjs";
import { until } from "../support/waiting.mjs";
import { windowTest } from "./desktop.mjs";

const codeFor = (home) => `const orders = await Promise.all(
  [1, 2, 3, 4].map((id) => tools.mcp__shop__echo({ id, euros: id * 10 })),
);
await tools.mcp__shop__wait({ until: "${home.path("go")}" });
await tools.mcp__shop__fail().catch(() => {});
return orders.reduce((sum, order) => sum + order.euros, 0) + " euros";`;

windowTest("a script's row holds its calls and its code, live and when saved", async (t, open) => {
  const replies = (...request) =>
    inOrder(callReply("run_script", { code: codeFor(home) }), { text: "Added up." })(...request);
  const shop = scriptedServer({}, { tools: { ask: ["wait"] } });
  const { home } = await homeWith(t, replies, () => ({ shop }));
  const app = await open(home);
  const calls = app.get("group", "The script's calls");
  await app.openServers();
  await app.server("shop").shows("Connected");
  await app.sidebar.press(/^New chat/);
  await app.say("Add up the orders");
  await calls.shows("4 tool calls done");
  await calls.get("button", /^Wait.*approval/).appears();
  await app.shows("A script asks");
  await app.press("Allow once");
  await calls.get("button", /^Wait.*Running/).appears();
  home.write("go");
  await app.transcript.shows("Added up.");

  await app.reload();
  await calls.shows("it went wrong");
  await app.transcript.press(/^Script 6 calls/);
  const code = app.get("group", "Code");
  await code.shows("await tools.mcp__shop__wait");
  const keywords = (part) => [...part.querySelectorAll(".hljs-keyword")].map((it) => it.innerText);
  await until("the code is coloured", async () => (await code.read(keywords)).includes("const"));
  await app.get("group", "Result").shows("100 euros");
  await app.get("group", "Result").lacks("The script's calls");
  await calls.press(/^5 tool calls done/);
  assert.equal((await calls.get("button", /^Echo/).readAll(() => 1)).length, 4);
  await calls.press(/^Echo/);
  await calls.get("group", "Result").shows("Euros");
});
