// How often tool_search has the right tool among its five, on the tool lists of published servers.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";

import { start } from "../tests/support/command.mjs";
import { serversConfig } from "../tests/support/programs.mjs";
import { inOrder, startModel, toolResults } from "../tests/support/scripted-model.mjs";
import { benchHome, release } from "./support.mjs";
import { FIRST, LATER, publishedServers } from "./tool-search/servers.mjs";

const GOAL = 0.9;

const modelName = (label) => `mcp__${label.replace(":", "__").replaceAll("-", "_")}`;

const tasksIn = (file) =>
  readFileSync(new URL(`tool-search/${file}`, import.meta.url), "utf8")
    .split("\n")
    .filter((line) => line && !line.startsWith("#"))
    .map((line) => line.split("\t"))
    .map(([query, tools]) => ({ query, right: tools.split(" ").map(modelName) }));

const half = (first) => tasksIn("tasks.tsv").filter((_, index) => index % 2 === first);

export const TASK_SETS = {
  tuning: { name: "the half for tuning", tasks: half(0), servers: FIRST },
  kept: { name: "the kept half", tasks: half(1), servers: FIRST },
  later: {
    name: "later tasks, on servers that the ranking had not met",
    tasks: tasksIn("later-tasks.tsv"),
    servers: { ...FIRST, ...LATER },
  },
};

/** The names of the tools that each query finds. */
async function search(program, servers, queries) {
  const calls = queries.map((query) => ({ name: "tool_search", arguments: { query } }));
  const home = benchHome();
  const model = await startModel(inOrder({ calls }, { text: "Done." }));
  try {
    home.config(model.config + serversConfig(servers));
    const running = start(home, program, ["chat", "-q", "Search"]);
    running.child.stdin.end();
    const { code, stderr } = await running.ended;
    assert.equal(code, 0, stderr);
    return toolResults(model.requests[1]).map((text) => text.match(/^mcp__\w+/gm) ?? []);
  } finally {
    model.close();
    await home.close();
  }
}

/** Searches for each task word for word, among the tools of all the set's servers. */
export async function scoreSearch(program, { tasks, servers }) {
  const names = Object.keys(servers);
  const queries = [...names, ...tasks.map(({ query }) => query)];
  const results = await search(program, publishedServers(servers), queries);
  const tools = results.splice(0, names.length).flat();
  const unknown = tasks.flatMap(({ right }) => right).filter((it) => !tools.includes(it));
  assert.deepEqual(unknown, []);

  const ranked = tasks.map(({ query, right }, index) => {
    const found = results[index];
    return { query, found, place: found.findIndex((name) => right.includes(name)) + 1 };
  });
  const within = (top) => ranked.filter(({ place }) => place > 0 && place <= top).length;
  const misses = ranked.filter(({ place }) => place === 0);
  return { tools: tools.length, first: within(1), topFive: within(5), misses };
}

/** The rows have no target: the goal is not reached, and a test holds the figures as a floor. */
export async function measureToolSearch(program = release("hermes")) {
  const rows = [];
  for (const set of Object.values(TASK_SETS)) {
    const { topFive } = await scoreSearch(program, set);
    rows.push({
      work: `Tool search, tasks missed: ${set.name}`,
      baseline: `The goal of ${GOAL * 100}% found`,
      unit: `of ${set.tasks.length}`,
      ours: set.tasks.length - topFive,
      theirs: set.tasks.length - Math.ceil(GOAL * set.tasks.length),
    });
  }
  return rows;
}
