// The one release build, which the packages and the benchmarks share so that nothing compiles twice.
import { join } from "node:path";

import { CARGO_FLAGS } from "./prepare.mjs";
import { run, targetFolder } from "./run.mjs";

export const releaseFolder = join(targetFolder, "release");

/** Builds the page, both programs and the examples, into `releaseFolder`. */
export function buildRelease() {
  run("npm", ["run", "ui:build"]);
  run("cargo", ["build", "--release", ...CARGO_FLAGS, "--bins", "--examples"]);
}
