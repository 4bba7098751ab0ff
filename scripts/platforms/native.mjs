// What `npm run test:platforms` does on Windows and macOS themselves.
import { readdirSync } from "node:fs";
import { join } from "node:path";

import { CARGO_FLAGS, CLIPPY_AS_COMPILER, installNodePackages } from "../prepare.mjs";
import { root, run } from "../run.mjs";

/** The test files for a system. A name that begins with `windows-` or `unix-` is for those alone. */
export function platformTests(platform) {
  const foreign = platform === "win32" ? "unix-" : "windows-";
  return readdirSync(join(root, "tests", "platforms"))
    .filter((it) => it.endsWith(".test.mjs") && !it.startsWith(foreign))
    .map((file) => `tests/platforms/${file}`);
}

export function testThisSystem() {
  installNodePackages();
  run("npm", ["run", "ui:build"]);
  run("cargo", ["build", ...CARGO_FLAGS, "--bins"], { env: CLIPPY_AS_COMPILER });
  run(process.execPath, ["--test", "--test-reporter=spec", ...platformTests(process.platform)]);
}
