import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";

import { targetFolder, toolsFolder } from "../scripts/run.mjs";
import { scratch } from "../tests/support/scratch.mjs";

/** A program of the release build, such as "hermes" or "examples/empty-window". */
export const release = (name) => join(targetFolder, "release", name);

/**
 * Linux maps a fifth more of a program whose pages are still as the linker has written them, than of
 * one that it reads from disk, as it does for a user.
 */
export function dropFromFileCache(program) {
  execFileSync("sync", [program]);
  execFileSync("dd", [`if=${program}`, "iflag=nocache", "count=0", "status=none"]);
}

export function median(numbers) {
  const sorted = numbers.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2;
}

/**
 * Runs each of `sides` in turn, `runs` times, so that a busy moment falls on all of them. A first
 * round warms the caches, and is left out. Resolves with the list of results for each name.
 */
export async function interleave(runs, sides) {
  const results = Object.fromEntries(Object.keys(sides).map((name) => [name, []]));
  for (let round = 0; round <= runs; round += 1) {
    for (const [name, measure] of Object.entries(sides)) {
      const result = await measure();
      if (round > 0) results[name].push(result);
    }
  }
  return results;
}

/** The scratch home of the tests, which lasts until `close()`. */
export function benchHome() {
  let close;
  const home = scratch({ after: (action) => (close = action) });
  return { ...home, close };
}

/** The path of a `state.db` that `seed_chats` has filled. It is kept between runs: use a copy. */
export function seededDatabase(messages) {
  const folder = join(toolsFolder, "seeded", String(messages));
  if (!existsSync(folder)) {
    console.log(`Saving ${messages} messages.`);
    const unfinished = `${folder}.part`;
    rmSync(unfinished, { recursive: true, force: true });
    mkdirSync(unfinished, { recursive: true });
    execFileSync(release("examples/seed_chats"), [unfinished, String(messages)]);
    renameSync(unfinished, folder);
  }
  // One that an older build has saved is migrated here, and not in the run that is measured.
  execFileSync(release("hermes"), ["sessions", "list"], {
    env: { HERMES_HOME: folder },
    stdio: "ignore",
  });
  return join(folder, "state.db");
}
