import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { closeSync, openSync, readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";

import { desktopProgram, hermesProgram } from "../support/programs.mjs";

test("both programs load, and have as much stack as on Linux", () => {
  for (const program of [hermesProgram, desktopProgram]) {
    // The window may start Wine's desktop, which would inherit a pipe and keep it open.
    const printed = join(tmpdir(), "hermes-version.txt");
    const file = openSync(printed, "w");
    execFileSync(program, ["--version"], { stdio: ["ignore", file, "ignore"] });
    closeSync(file);
    assert.match(readFileSync(printed, "utf8"), /^hermes\S* \d/);
    // `SizeOfStackReserve`, in the optional header of a 64-bit program.
    const bytes = readFileSync(program);
    assert.equal(bytes.readBigUInt64LE(bytes.readUInt32LE(0x3c) + 96), 8n << 20n);
  }
});
