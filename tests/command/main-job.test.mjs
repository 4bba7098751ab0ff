import assert from "node:assert/strict";
import { test } from "node:test";

import { hermes } from "../support/command.mjs";
import { everythingServer } from "../support/everything.mjs";
import { processesWith, publishedServer } from "../support/programs.mjs";
import { scratch } from "../support/scratch.mjs";
import { inOrder, offeredTools, startModel, toolResults } from "../support/scripted-model.mjs";

test("the published filesystem server lists and reads files for the model, over stdio", async (t) => {
  const home = scratch(t);
  const projects = home.path("my projects");
  home.write("my projects/plan.md", "Ship on Friday.");
  home.write("my projects/备忘.txt", "买牛奶");
  const read = (name) => ({
    name: "mcp__filesystem__read_text_file",
    arguments: { path: `${projects}/${name}` },
  });
  const list = { name: "mcp__filesystem__list_directory", arguments: { path: projects } };
  const model = await startModel(
    inOrder(
      { text: "Let me look.", calls: [list] },
      { calls: [read("plan.md"), read("备忘.txt")] },
      { text: ["A plan ", "and a memo."] },
      { text: "Friday." },
    ),
  );
  t.after(model.close);
  home.config(model.config);
  const add = ["mcp", "add", "filesystem", "--", "node", publishedServer("filesystem"), projects];
  assert.equal((await hermes(home, add)).code, 0);

  const question = "list the files in my projects folder and summarize them";
  const { code, stdout, stderr } = await hermes(home, ["chat", "-q", question]);
  assert.deepEqual({ code, stdout }, { code: 0, stdout: "A plan and a memo.\n" }, stderr);
  assert.match(
    stderr,
    /Let me look\.\n→ filesystem list_directory .*\n✓ filesystem list_directory/,
  );
  assert.match(stderr, /session: \d{8}_\d{6}_[0-9a-f]{6}\n$/);
  assert.ok(offeredTools(model.requests[0]).includes(list.name));
  assert.deepEqual(toolResults(model.requests[2]), [
    "[FILE] plan.md\n[FILE] 备忘.txt",
    "Ship on Friday.",
    "买牛奶",
  ]);
  assert.deepEqual(processesWith(projects), []);

  const next = await hermes(home, ["chat", "-c", "-q", "When do we ship?"]);
  assert.equal(next.stdout, "Friday.\n");
  for (const [index, request] of model.rawRequests.slice(1).entries()) {
    const before = model.rawRequests[index].replace(/\]\}$/, "");
    assert.ok(request.startsWith(before), `request ${index + 1} changed the cached prefix`);
  }
});

test("the published everything server answers over Streamable HTTP", async (t) => {
  const home = scratch(t);
  const { url } = await everythingServer(t, "streamableHttp");

  const sum = { name: "mcp__everything__get_sum", arguments: { a: 2, b: 40 } };
  const model = await startModel(inOrder({ calls: [sum] }, { text: "It is 42." }));
  t.after(model.close);
  home.config(model.config);
  assert.equal((await hermes(home, ["mcp", "add", "everything", "--url", url])).code, 0);

  const { code, stdout, stderr } = await hermes(home, ["chat", "-q", "What is 2 + 40?"]);
  assert.deepEqual({ code, stdout }, { code: 0, stdout: "It is 42.\n" }, stderr);
  assert.deepEqual(toolResults(model.requests[1]), ["The sum of 2 and 40 is 42."]);
});
