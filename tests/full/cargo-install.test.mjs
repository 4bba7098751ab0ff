// The `cargo install --git` of docs/install.md, on the last commit of this checkout.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";

import { toolsFolder } from "../../scripts/run.mjs";
import { homeWith, start } from "../support/command.mjs";
import { publishedServer, repository } from "../support/programs.mjs";
import { inOrder, toolResults } from "../support/scripted-model.mjs";

test("cargo install --git gives a working hermes, with its catalog", async (t) => {
  const list = { name: "mcp__files__list_directory", arguments: { path: "." } };
  const { home, model } = await homeWith(t, inOrder({ calls: [list] }, { text: "One plan." }));
  const url = pathToFileURL(repository).href.replace(/\/$/, "");
  // A dev build in a folder that is kept, so that only the first run compiles the libraries.
  const kept = join(toolsFolder, "cargo-install");
  const cheaply = ["--debug", "--target-dir", kept];
  // Cargo would take our crates from an earlier commit for fresh, since each has its own checkout.
  const fingerprints = join(kept, "debug", ".fingerprint");
  for (const name of existsSync(fingerprints) ? readdirSync(fingerprints) : []) {
    if (name.startsWith("hermes-")) rmSync(join(fingerprints, name), { recursive: true });
  }
  const install = ["install", "--locked", "--git", url, "hermes-cli", "--root", home.path("tools")];
  execFileSync("cargo", [...install, ...cheaply], {
    cwd: home.root,
    env: { ...process.env, CARGO_PROFILE_DEV_DEBUG: "false" },
    stdio: ["ignore", 2, 2],
  });
  assert.deepEqual(readdirSync(home.path("tools/bin")), ["hermes"]);
  const hermes = async (...args) => {
    const running = start(home, home.path("tools/bin/hermes"), args);
    running.child.stdin.end();
    const { code, stdout, stderr } = await running.ended;
    assert.equal(code, 0, stderr);
    return stdout;
  };

  const catalog = await hermes("mcp", "catalog");
  const entries = readdirSync(join(repository, "optional-mcps"));
  assert.ok(entries.length > 0);
  for (const name of entries) assert.match(catalog, new RegExp(`^${name} `, "m"));

  home.write("projects/plan.md");
  await hermes(
    "mcp",
    "add",
    "files",
    "--",
    "node",
    publishedServer("filesystem"),
    home.path("projects"),
  );
  assert.equal(await hermes("chat", "-q", "list my projects"), "One plan.\n");
  assert.deepEqual(toolResults(model.requests.at(-1)), ["[FILE] plan.md"]);
  assert.ok((await hermes("update")).includes(`--git ${url} hermes-cli\n`));
});
