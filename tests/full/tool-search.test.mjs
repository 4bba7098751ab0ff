// Tool search must not get worse. `npm run bench -- tool-search` compares it with its goal.
import assert from "node:assert/strict";
import { test } from "node:test";

import { scoreSearch, TASK_SETS } from "../../benches/tool-search.mjs";
import { hermesProgram } from "../support/programs.mjs";

/** How many tasks of each set have the right tool in the top five, as docs/many-servers.md says. */
const FLOORS = { tuning: 49, kept: 43, later: 22 };

for (const [key, set] of Object.entries(TASK_SETS)) {
  test(set.name, async (t) => {
    const { tools, first, topFive, misses } = await scoreSearch(hermesProgram, set);
    t.diagnostic(`${tools} tools, ${set.tasks.length} tasks`);
    t.diagnostic(`First: ${first}. In the top five: ${topFive}.`);
    // The other sets name no misses, so that nobody tunes the ranking on them.
    for (const { query, found } of key === "tuning" ? misses : []) {
      t.diagnostic(`Missed: ${query} (${found.join(" ")})`);
    }
    assert.ok(topFive >= FLOORS[key], `docs/many-servers.md says ${FLOORS[key]}`);
  });
}
