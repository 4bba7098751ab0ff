// How often tool_search has the right tool among its five, on the tool lists of published servers.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";

import { release } from "./support.mjs";
import { scoreLiveMcpBench } from "./tool-search/livemcpbench.mjs";
import { measureScale } from "./tool-search/scale.mjs";
import { runTurn, search } from "./tool-search/searching.mjs";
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

/** Searches for each task word for word, among the tools of all the set's servers. */
export async function scoreSearch(program, { tasks, servers }) {
  const names = Object.keys(servers);
  const queries = [...names, ...tasks.map(({ query }) => query)];
  const results = await search(program, () => publishedServers(servers), queries);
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
async function measureOwnTasks(program) {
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

/** The rows count what is missed, since a row's target is a figure not to be passed. */
async function measureLiveMcpBench(program, file) {
  if (!file) {
    console.error("LiveMCPBench was not scored: set LIVEMCPBENCH to the file of its tasks.");
    return [];
  }
  const { all, chinese } = await scoreLiveMcpBench(program, file);
  const row = (which, found, target) => ({
    work: `Tool search on LiveMCPBench, ${which} missed`,
    baseline: `The target of ${target}% found`,
    unit: "%",
    ours: 100 - found,
    theirs: 100 - target,
    maxRatio: 1,
  });
  return [row("tools", all, 76), row("tools described in Chinese", chinese, 60)];
}

/** The definitions of the published servers' tools, as a model gets them with no search. */
async function publishedTools(program) {
  let offered;
  const script = (request) => {
    offered = request.tools.map((it) => it.function).filter((it) => it.name.startsWith("mcp__"));
    return { text: "Done." };
  };
  const noSearch = "tools: {tool_search: {enabled: off, max_tools: 0}}\n";
  await runTurn(program, () => publishedServers(TASK_SETS.later.servers), script, noSearch);
  return offered.map(({ name, description, parameters }) => ({
    name: name.split("__").at(-1),
    description,
    inputSchema: parameters,
  }));
}

export async function measureToolSearch(program = release("hermes")) {
  const queries = TASK_SETS.tuning.tasks.map(({ query }) => query);
  return [
    ...(await measureOwnTasks(program)),
    ...(await measureLiveMcpBench(program, process.env.LIVEMCPBENCH)),
    ...(await measureScale(program, await publishedTools(program), queries)),
  ];
}
