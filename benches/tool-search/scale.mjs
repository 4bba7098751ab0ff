// What tool search costs at 500 and at 5,000 tools: copies of the published servers' real tools.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";

import { interleave, median } from "../support.mjs";
import { runTurn, searchCall, serving } from "./searching.mjs";

const RUNS = 3;
const SERVERS = 10;
const DONE = { text: "Done." };

const peakMegabytes = (pid) =>
  Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1]) / 1024;

function copies(tools, count) {
  const lists = {};
  for (let index = 0; index < count; index += 1) {
    const tool = tools[index % tools.length];
    (lists[`server${index % SERVERS}`] ??= []).push({ ...tool, name: `${tool.name}_${index}` });
  }
  return lists;
}

/** The model calls the search with no query, which builds no index, then with one, then with all. */
async function costs(program, lists, queries) {
  const rounds = [[""], queries.slice(0, 1), queries];
  const seen = [];
  const results = await runTurn(program, serving(lists), (_, index, pid) => {
    seen.push({ time: performance.now(), peak: peakMegabytes(pid) });
    return index < rounds.length ? { calls: rounds[index].map(searchCall) } : DONE;
  });
  assert.match(results[1], /^mcp__/);
  return {
    first: seen[2].time - seen[1].time,
    later: (seen[3].time - seen[2].time) / queries.length,
    peakBefore: seen[1].peak,
    peakAfter: seen[2].peak,
  };
}

export async function measureScale(program, tools, queries) {
  const side = (count) => () => costs(program, copies(tools, count), queries);
  const { large, small } = await interleave(RUNS, { large: side(5000), small: side(500) });
  const middle = (runs, key) => median(runs.map((run) => run[key]));
  const timeRow = (work, key) => ({
    work: `Tool search among 5,000 tools: ${work}`,
    baseline: "Among 500",
    unit: "ms",
    ours: middle(large, key),
    theirs: middle(small, key),
    maxRatio: 12,
  });
  return [
    timeRow("the first of a turn, which builds the index", "first"),
    timeRow("a later one", "later"),
    {
      work: "Tool search among 5,000 tools: peak memory",
      baseline: "Before the search",
      unit: "MB",
      ours: middle(large, "peakAfter"),
      theirs: middle(large, "peakBefore"),
    },
  ];
}
