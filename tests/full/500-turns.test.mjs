import assert from "node:assert/strict";
import { test } from "node:test";

import { hermes, homeWith, pipedChat } from "../support/command.mjs";
import { scriptedServer, serversConfig } from "../support/programs.mjs";
import { isSummary, toolResults } from "../support/scripted-model.mjs";
import { requestError } from "../support/strict-provider.mjs";

test("500 turns in a small window compress again and again, and lose no message and no spending", async (t) => {
  const WINDOW = 6000;
  const { home, model } = await homeWith(t, (request) => {
    if (isSummary(request)) return { text: `Summary. ${"Open work goes on. ".repeat(30)}` };
    const { role, content } = request.messages.at(-1);
    const turn = Number(/turn (\d+)/.exec(content)?.[1]);
    if (role !== "user" || turn % 4 !== 0)
      return { text: `Noted. ${"Some more words. ".repeat(12)}` };
    // Now and then, one result is larger than the whole window.
    const bytes = turn % 100 === 0 ? 60_000 : 900;
    return { calls: [{ name: "mcp__s__big", arguments: { bytes } }, { name: "mcp__s__free" }] };
  });
  const options = { tools: [{ name: "big" }, { name: "free" }], journal: home.path("journal") };
  const s = scriptedServer(options, { tool_costs: { big: 0.1 }, spend_limit: 12.6 });
  home.config(`${model.config}  context_length: ${WINDOW}\n${serversConfig({ s })}`);
  const turns = Array.from(
    { length: 499 },
    (_, index) => `turn ${index + 2} 请继续，and go on with the plan`,
  );
  const output = await pipedChat(home, [
    "The codeword is zeppelin.",
    ...turns,
    "/budget",
    "/branch",
    "turn 504",
    "turn 508",
    "/budget",
  ]);

  assert.deepEqual(model.requests.map(requestError).filter(Boolean), []);
  const largest = Math.max(...model.rawRequests.map((raw) => Buffer.byteLength(raw) / 4));
  assert.ok(largest < WINDOW, `a request took ${largest} tokens`);
  assert.ok(model.requests.filter(isSummary).length > 20);
  assert.ok(!model.rawRequests.at(-1).includes("zeppelin"));
  const listings = home.journal("journal").filter(({ method }) => method === "tools/list");
  assert.ok(listings.length > 5, "the tools are asked for afresh");

  // 125 calls, and then the branch has room for just one more.
  assert.match(output, /12\.5 of 12\.6 credits[^]*12\.6 of 12\.6 credits/);
  assert.match(toolResults(model.requests.at(-1)).at(-2), /spend limit/);
  const found = await hermes(home, ["sessions", "search", "codeword"]);
  assert.match(found.stdout, /zeppelin/);
});
