// The one release build, which the packages and the benchmarks share so that nothing compiles twice.
import { join } from "node:path";

import { CARGO_FLAGS } from "./prepare.mjs";
import { run, targetFolder } from "./run.mjs";

export const releaseFolder = join(targetFolder, "release");

const BENCHMARK_PARTS = ["empty-window", "instant-server", "seed_chats"];

/** Builds the page, both programs and the benchmarks' own, into `releaseFolder`. */
export function buildRelease() {
  run("npm", ["run", "ui:build"]);
  const examples = BENCHMARK_PARTS.flatMap((name) => ["--example", name]);
  run("cargo", ["build", "--release", ...CARGO_FLAGS, "--bins", ...examples]);
}
