import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { test } from "node:test";

import { hermes, hermesInTerminal, startHermes } from "../support/command.mjs";
import { makesListedCalls, project } from "../support/built-in-tools.mjs";
import { scriptedServer, serversConfig } from "../support/programs.mjs";
import { offeredTools, toolResults } from "../support/scripted-model.mjs";
import { until } from "../support/waiting.mjs";

const isSubagent = ({ messages }) => messages[1].content.startsWith("You are a sub-agent");
const delegate = (...callLists) => [
  "delegate_task",
  { tasks: callLists.map((calls) => ({ goal: JSON.stringify(calls) })) },
];
const never = new Promise(() => {});

/** A sub-agent reports what its calls were told. */
const reporting = (request) =>
  isSubagent(request) && request.messages.at(-1).role === "tool"
    ? { text: toolResults(request).join("\n") }
    : makesListedCalls(request);

test("parallel sub-agents cannot pass their parent's spend limit", async (t) => {
  const together = Array.from({ length: 5 }, () => {
    const gate = {};
    gate.opened = new Promise((open) => (gate.open = open));
    return gate;
  });
  let arrived = 0;
  // No sub-agent is answered before all five have asked.
  const script = async (request) => {
    if (isSubagent(request) && request.messages.length === 2) {
      together[arrived++].open();
      await Promise.all(together.map(({ opened }) => opened));
    }
    return reporting(request);
  };
  const { home, callWith } = await project(t, { script });
  const server = scriptedServer(
    { tools: [{ name: "draw" }], journal: home.path("journal") },
    { tool_costs: { draw: 20 }, spend_limit: 100, supports_parallel_tool_calls: true },
  );
  const more = `delegation:\n  max_concurrent_children: 5\n${serversConfig({ art: server })}`;
  home.config(home.read(".hermes/config.yaml") + more);

  const draw = ["mcp__art__draw", {}];
  const three = [draw, draw, draw];
  const told = await callWith(
    ["--yolo"],
    draw,
    delegate(three, three, three),
    delegate(three, three),
  );
  assert.equal(home.toolCalls().length, 5);
  assert.equal(told.join().match(/would pass the user's spend limit/g).length, 11);
});

test("a sub-agent starts afresh, has no more rights, and goes with its parent", async (t) => {
  const config = "agent:\n  disabled_toolsets: [session_search]\n";
  const { home, model, call } = await project(t, { script: reporting, config });
  const writes = ["inside", "../outside"].map((path) => ["write_file", { path, content: "x" }]);
  const [report] = await call(delegate([...writes, delegate([])]));
  assert.match(
    report,
    /^Created inside.*\nNot run: .*approval.*\nNot run: no tool named delegate_task/,
  );
  assert.ok(!existsSync(home.path("outside")));

  const [parent, child] = model.requests;
  assert.equal(child.messages.length, 2);
  assert.deepEqual(
    offeredTools(child).filter((it) => !offeredTools(parent).includes(it)),
    [],
  );
  assert.ok(!offeredTools(child).includes("manage_connections"));

  const listed = JSON.parse((await hermes(home, ["sessions", "list", "--json"])).stdout);
  assert.equal(listed.length, 1);
  const found = async () => (await hermes(home, ["sessions", "search", "yourself"])).stdout;
  assert.match(await found(), /yourself/);
  await hermes(home, ["sessions", "delete", listed[0].id, "--yes"]);
  assert.doesNotMatch(await found(), /sub-agent/);
});

test("a sub-agent's question is put in its parent's chat, whose yes holds for it", async (t) => {
  const { home } = await project(t, { script: reporting });
  const writing = (path) => JSON.stringify([delegate([["write_file", { path, content: "x" }]])]);
  const terminal = hermesInTerminal(home, ["chat"]);
  await terminal.sees("> ");
  terminal.type(`${writing("../out/a")}\r`);
  await terminal.sees("N]");
  terminal.type("c\r");
  await terminal.sees("Finished.");
  await terminal.sees("> ");
  terminal.type(`${writing("../out/b")}\r`);
  await terminal.sees("Finished.");
  assert.equal(home.read("out/a") + home.read("out/b"), "xx");
});

test("no more sub-agents run than allowed, and Stop ends them all", async (t) => {
  const script = (request) => (isSubagent(request) ? never : makesListedCalls(request));
  const config = "delegation:\n  max_concurrent_children: 2\n";
  const { home, model } = await project(t, { script, config });
  const running = startHermes(home, [
    "chat",
    "-q",
    JSON.stringify([delegate([], []), delegate([])]),
  ]);
  running.child.stdin.end();
  await until("two have asked", () => model.requests.filter(isSubagent).length >= 2);
  running.child.kill("SIGINT");
  await running.ended;
  assert.equal(model.requests.filter(isSubagent).length, 2);
});

test("a sub-agent that runs out of time or of requests says so", async (t) => {
  const script = (request) => {
    if (!isSubagent(request)) return makesListedCalls(request);
    const again = { calls: [{ name: "read_file", arguments: { path: ".keep" } }] };
    return request.messages[1].content.endsWith("[]") ? never : again;
  };
  const slow = await project(t, { script, config: "delegation:\n  child_timeout_seconds: 1\n" });
  assert.match((await slow.call(delegate([])))[0], /Stopped by the user, or after 1 s/);
  const busy = await project(t, { script, config: "delegation:\n  max_iterations: 2\n" });
  assert.match((await busy.call(["delegate_task", { goal: "go on" }]))[0], /^\[Failed: /);
  assert.equal(busy.model.requests.filter(isSubagent).length, 2);
  assert.match((await busy.call(["delegate_task", {}]))[0], /give a `goal`/);
});
