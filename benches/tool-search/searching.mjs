// Makes the real command search, through a scripted model.
import assert from "node:assert/strict";

import { start } from "../../tests/support/command.mjs";
import { scriptedServer, serversConfig } from "../../tests/support/programs.mjs";
import { inOrder, startModel, toolResults } from "../../tests/support/scripted-model.mjs";
import { benchHome } from "../support.mjs";

export const searchCall = (query) => ({ name: "tool_search", arguments: { query } });

/** For `serversIn` below: a scripted server for each of `lists`, which holds tools by server. */
export const serving = (lists) => (home) =>
  Object.fromEntries(
    Object.entries(lists).map(([name, tools], index) => {
      home.write(`${index}.json`, JSON.stringify(tools));
      const toolsIn = home.path(`${index}.json`);
      return [name, scriptedServer({ toolsIn }, { connect_timeout: 300 })];
    }),
  );

/**
 * Runs one turn, and resolves with the results of its calls. `serversIn(home)` gives the config
 * entries, and `script` gets each request, its index and the command's process id.
 */
export async function runTurn(program, serversIn, script, moreConfig = "") {
  const home = benchHome();
  let running;
  const model = await startModel((request, index) => script(request, index, running.child.pid));
  try {
    home.config(model.config + serversConfig(serversIn(home)) + moreConfig);
    running = start(home, program, ["chat", "-q", "Search"]);
    running.child.stdin.end();
    const { code, stderr } = await running.ended;
    assert.equal(code, 0, stderr);
    return toolResults(model.requests.at(-1));
  } finally {
    model.close();
    await home.close();
  }
}

/** The names of the tools that each query finds. */
export async function search(program, serversIn, queries) {
  const script = inOrder({ calls: queries.map(searchCall) }, { text: "Done." });
  const results = await runTurn(program, serversIn, script);
  assert.equal(results.length, queries.length);
  return results.map((text) => text.match(/^mcp__\w+/gm) ?? []);
}
