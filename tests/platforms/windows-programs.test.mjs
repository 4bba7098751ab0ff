import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { desktopProgram, hermesProgram } from "../support/programs.mjs";

test("both programs load, and have as much stack as on Linux", () => {
  for (const program of [hermesProgram, desktopProgram]) {
    assert.match(execFileSync(program, ["--version"], { encoding: "utf8" }), /^hermes\S* \d/);
    // `SizeOfStackReserve`, in the optional header of a 64-bit program.
    const bytes = readFileSync(program);
    assert.equal(bytes.readBigUInt64LE(bytes.readUInt32LE(0x3c) + 96), 8n << 20n);
  }
});
