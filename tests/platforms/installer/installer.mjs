// The Windows installer that INSTALLER names.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";

export function runSilently(program, ...args) {
  // NSIS wants a folder with spaces to come last, and without quotes.
  const options = { windowsVerbatimArguments: true, argv0: `"${program}"`, stdio: "ignore" };
  assert.equal(spawnSync(program, ["/S", ...args], options).status, 0);
}

export const installInto = (folder) => runSilently(process.env.INSTALLER, `/D=${folder}`);
