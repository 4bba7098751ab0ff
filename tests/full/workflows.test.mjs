import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { installFromConda } from "../../scripts/prepare.mjs";
import { repository } from "../support/programs.mjs";

const FOLDER = ".github/workflows";

test("actionlint finds nothing in the workflows", () => {
  const actionlint = join(installFromConda("actionlint", "actionlint"), "bin", "actionlint");
  const cwd = repository;
  const files = readdirSync(join(cwd, FOLDER)).map((file) => join(FOLDER, file));
  assert.ok(files.length > 0);
  const { status, stdout, stderr } = spawnSync(actionlint, files, { cwd, encoding: "utf8" });
  assert.equal(status, 0, stdout + stderr);
});
