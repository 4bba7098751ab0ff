// `node benches/tool-search/livemcpbench.mjs FILE [PROGRAM]`: scores tool search on the tools and
// tasks of LiveMCPBench (https://github.com/icip-cas/LiveMCPBench), which its authors labelled.
// FILE holds {tools: [{server, name, description, inputSchema}], tasks: [{steps, tools}]}.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";

import { fail } from "../../scripts/run.mjs";
import { release } from "../support.mjs";
import { search, serving } from "./searching.mjs";

const percentFound = (tools) => (100 * tools.filter((it) => it.isFound).length) / tools.length;

/** A name that is too long, or like another, ends in a digest. */
function nameForModel({ server, name }, listed) {
  const plain = `mcp__${server}__${name}`.replace(/\W/g, "_");
  const digest = createHash("sha256").update(`${server}\0${name}`).digest("hex");
  const found = listed.find((it) => it === plain || it.endsWith(`_${digest.slice(0, 8)}`));
  return found ?? assert.fail(`${name} of ${server} is not on offer.`);
}

/**
 * Searches for each step of a task, and joins the top fives. `all` is the share of a task's tools
 * found, averaged over the tasks. `chinese` is the share found of those described in Chinese.
 */
export async function scoreLiveMcpBench(program, file) {
  if (!existsSync(file)) fail(`There is no file of LiveMCPBench's tasks at ${file}.`);
  const { tools, tasks } = JSON.parse(readFileSync(file, "utf8"));
  const lists = {};
  for (const { server, ...tool } of tools) (lists[server] ??= []).push(tool);
  const servers = Object.keys(lists);
  const queries = [...servers, ...tasks.flatMap(({ steps }) => steps)];
  const results = await search(program, serving(lists), queries);

  // The labels name no server, so a tool of that name on any server counts.
  const listed = results.splice(0, servers.length);
  const labels = new Map(
    tools.map((tool) => [nameForModel(tool, listed[servers.indexOf(tool.server)]), tool.name]),
  );
  assert.equal(labels.size, tools.length);
  const outcomes = tasks.map(({ steps, tools: needed }) => {
    const found = results
      .splice(0, steps.length)
      .flat()
      .map((name) => labels.get(name));
    return needed.map((name) => ({ name, isFound: found.includes(name) }));
  });
  const isChinese = ({ name }) =>
    tools.some((it) => it.name === name && /\p{Script=Han}/u.test(it.description));
  return {
    all: outcomes.reduce((sum, it) => sum + percentFound(it), 0) / tasks.length,
    chinese: percentFound(outcomes.flat().filter(isChinese)),
  };
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const [file, program = release("hermes")] = process.argv.slice(2);
  if (!file) fail("Give the file of LiveMCPBench's tools and tasks. It is not in this project.");
  const { all, chinese } = await scoreLiveMcpBench(resolve(program), file);
  console.log(`Found: ${all.toFixed(1)}%. Of tools described in Chinese: ${chinese.toFixed(1)}%.`);
}
