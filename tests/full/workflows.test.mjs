import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { toolsFolder } from "../../scripts/run.mjs";
import { repository } from "../support/programs.mjs";

test("actionlint finds nothing in the workflows", () => {
  const prefix = join(toolsFolder, "actionlint");
  const actionlint = join(prefix, "bin", "actionlint");
  if (!existsSync(actionlint)) {
    execFileSync("micromamba", ["create", "-qy", "-p", prefix, "-c", "conda-forge", "actionlint"]);
  }
  const cwd = join(repository, ".github", "workflows");
  const files = readdirSync(cwd);
  assert.ok(files.length > 0);
  const { status, stdout, stderr } = spawnSync(actionlint, files, { cwd, encoding: "utf8" });
  assert.equal(status, 0, stdout + stderr);
});
