// SIGKILL at seeded moments. Set KILL_SEED to repeat a run.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";

import { processesOf } from "../processes.mjs";
import { hermes } from "../command.mjs";
import { until } from "../waiting.mjs";
import { chats, compressions } from "./chats.mjs";
import { edits, installs } from "./saves.mjs";

const SEED = process.env.KILL_SEED ?? "1";

/** Returns a function that gives whole numbers below its argument, the same in every run. */
function seeded(name) {
  let count = 0;
  const next = () => createHash("sha256").update(`${SEED} ${name} ${count++}`).digest();
  return (limit) => next().readUInt32BE() % limit;
}

/**
 * A kind of work has a home of its own, which lives through all its kills. `begin(number, random)`
 * resolves once the work is under way, with the program, the span in which to kill it, and
 * `check()`, which resolves with the step that was cut short, if any was.
 */
async function killRepeatedly(t, name, setUp, wanted) {
  const [{ home, begin, finish }, random, steps] = [await setUp(t), seeded(name), {}];
  let kills = 0;
  let midWork = 0;
  while (midWork < wanted) {
    assert.ok((kills += 1) <= 3 * wanted + 10, `only ${midWork} kills landed in ${name}`);
    const { running, spanMs, check } = await begin(kills, random);
    await sleep((spanMs * random(1000)) / 1000);
    running.child.kill("SIGKILL");
    await running.ended;
    try {
      await until("no process is left", () => processesOf(home).length === 0);
      const step = await check();
      const listed = await hermes(home, ["mcp", "list"]);
      assert.equal(listed.code, 0, listed.stderr);
      if (!step || running.child.signalCode !== "SIGKILL") continue;
      midWork += 1;
      steps[step] = (steps[step] ?? 0) + 1;
    } catch (cause) {
      const left = JSON.stringify(processesOf(home));
      throw new Error(`Kill ${kills} in ${name}, seed ${SEED}. Running: ${left}`, { cause });
    }
  }
  await finish?.();
  t.diagnostic(`${name}: ${midWork} of ${kills} kills in mid-work: ${JSON.stringify(steps)}`);
}

/** Goes on until `wanted` kills have cut each kind of work short. Those that miss are checked too. */
export async function killEachKind(t, wanted) {
  const kinds = Object.entries({ chats, compressions, installs, edits });
  const ends = await Promise.allSettled(
    kinds.map(([name, setUp]) => killRepeatedly(t, name, setUp, wanted)),
  );
  for (const end of ends) if (end.status === "rejected") throw end.reason;
}
