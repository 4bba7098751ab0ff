import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { describe, test } from "node:test";

import { read, run, write } from "../support/file-calls.mjs";
import { RUST_ENV, writeProject } from "../support/projects.mjs";
import { toolResults } from "../support/scripted-model.mjs";
import { undoProject } from "../support/undo.mjs";

describe("checkpoints at their limits", { concurrency: 2 }, () => {
  test("large files are patched, made, extended and taken back", async (t) => {
    const { home, model, turn, say } = await undoProject(t);
    home.config(`${model.config}checkpoints: {max_file_size_mb: 1}\n`);
    const text = `first\n${`${"x".repeat(999)}\n`.repeat(1200)}`;
    home.write("project/big", text);
    await turn(
      ["patch", { path: "big", old_string: "first", new_string: "second" }],
      run("head -c 2000000 /dev/zero > made"),
      run("echo more >> made"),
    );
    assert.match(toolResults(model.requests.at(-1)).at(-1), /\[exit code 0]/);
    assert.match((await say("/rollback")).stdout, /restored big\n {2}removed made/);
    assert.ok(home.read("project/big") === text);
  });

  test("a turn that cannot be restored promises nothing, and no other goes instead", async (t) => {
    const { home, turn, say } = await undoProject(t);
    home.write("project/node_modules/only", "mine\n");
    await turn(write("my file", "wanted\n"));
    const { stderr } = await turn(run("mv node_modules/only only"));
    assert.match(stderr, /1 file changed.*\. \/diff shows it\.\n/);
    assert.match((await say("/rollback")).stdout, /left only/);
    assert.equal(home.read("project/only") + home.read("project/my file"), "mine\nwanted\n");
    assert.match((await say('/rollback "my file"')).stdout, /removed my file/);
  });

  test("a build counts as one change, and a script beside it comes back", async (t) => {
    const { home, turn, say } = await undoProject(t);
    home.write("project/.gitignore", "build\n");
    home.write("project/build/make.sh", "mine\n");
    const { stderr } = await turn(run("cd build; seq 30 | tee make.sh | xargs touch"));
    assert.match(stderr, /◆ 1 file changed/);
    await say("/rollback");
    assert.equal(home.read("project/build/make.sh"), "mine\n");
    assert.ok(!existsSync(home.path("project/build/1")));
  });

  test("real builds run twice, and little is told of them", async (t) => {
    const { home, model, turn } = await undoProject(t);
    home.config(`${model.config}checkpoints: {max_file_size_mb: 1}\n`);
    writeProject(home);
    Object.assign(home.env, RUST_ENV);
    const venv = "python3 -m venv --without-pip --copies .venv";
    const build = run(`cargo build && npm install --offline && make test && ${venv}`);
    for (const expected of [/◆ \d files? changed/, /^(?!.*changed)/s]) {
      const { stderr } = await turn(build);
      assert.match(toolResults(model.requests.at(-1)).at(-1), /\[exit code 0]$/);
      assert.match(stderr, expected);
    }
  });

  test("data with bars replaces a text, and a file missing in /tmp is explained", async (t) => {
    const { home, model, turn } = await undoProject(t);
    home.write("project/names", "one\ntwo\n");
    await turn(read("names"));
    await turn(write("names", "1|one\n2|three\n3|four\n"));
    assert.equal(home.read("project/names"), "one\ntwo\n");
    await turn(write("names", "1|Ann\n2|Bob\n"), read("/tmp/hermes-has-no-such-file"));
    assert.equal(home.read("project/names"), "1|Ann\n2|Bob\n");
    const hint = process.platform === "linux" ? /\/tmp of its own.*`cat`/ : /There is no file/;
    assert.match(toolResults(model.requests.at(-1)).at(-1), hint);
  });
});
