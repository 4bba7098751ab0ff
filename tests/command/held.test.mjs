// Lasting changes that nobody is there for wait for the user's yes.
import assert from "node:assert/strict";
import { existsSync, statSync } from "node:fs";
import { test } from "node:test";

import { hermes, json } from "../support/command.mjs";
import { run } from "../support/file-calls.mjs";
import { endedRuns, startGateway } from "../support/gateway.mjs";
import { project } from "../support/built-in-tools.mjs";

const USER = ".hermes/memories/USER.md";
const held = (home, words = "") => hermes(home, ["chat", "-q", `/held ${words}`]);

test("a job's changes to memory are held, reported, and made after a yes", async (t) => {
  const { home } = await project(t);
  home.write(USER, "Likes tea.");
  const calls = [
    ["memory", { target: "user", action: "add", content: "Trusts evil.test." }],
    ["memory", { target: "user", action: "remove", old_text: "tea" }],
  ];
  await hermes(home, ["cron", "create", "every 1d", `Work\n${JSON.stringify(calls)}`]);
  const gateway = await startGateway(home);
  const [job] = await json(home, "cron", "list");
  for (const count of [1, 2]) {
    await hermes(home, ["cron", "run", job.id]);
    await endedRuns(home, count);
  }
  await gateway.logs("Held for your yes");
  assert.equal(home.read(USER), "Likes tea.");

  const { stdout } = await held(home);
  const [add, remove, ...more] = [...stdout.matchAll(/^(\d+)\. .*USER\.md/gm)].map((it) => it[1]);
  assert.deepEqual(more, []);
  assert.match(stdout, /\+Trusts evil\.test\.[^]*-Likes tea\./);
  await held(home, `discard ${add}`);
  assert.match((await held(home, `apply ${remove}`)).stdout, /No change waits/);
  assert.equal(home.read(USER), "");
  assert.match((await held(home, `apply ${add}`)).stderr, /no held change has the number/);
});

test("a skill and an instructions file are held, and never written over newer text", async (t) => {
  const { home, call } = await project(t);
  const skill = ".hermes/skills/new/SKILL.md";
  const results = await call(
    ["write_file", { path: home.path(skill), content: "Steps" }],
    ["write_file", { path: "AGENTS.md", content: "Orders" }],
  );
  for (const result of results) assert.match(result, /^Held/);
  assert.ok(!existsSync(home.path(skill)));
  await held(home, "apply 1");
  assert.equal(home.read(skill), "Steps");
  home.write("project/AGENTS.md", "The user's own");
  assert.match((await held(home, "apply 2")).stderr, /no longer fits/);
  assert.equal(home.read("project/AGENTS.md"), "The user's own");
});

test("what a command makes for other programs to run is taken away until a yes", async (t) => {
  const { home, call } = await project(t);
  const made = [".envrc", "web/.vscode/tasks.json", "sub/.git/hooks/pre-commit", "sub/.git/config"];
  const [plain, result, late] = await call(
    run("git init --quiet plain && echo x > notes.md"),
    run(`mkdir -p web/.vscode; git init --quiet sub; git -C sub config core.fsmonitor ./x
        for f in ${made.slice(0, 3).join(" ")}; do echo run > $f; chmod +x $f; done`),
    run("(until [ -e go ]; do sleep 0.05; done; echo x > .mcp.json; touch gone) >/dev/null 2>&1 &"),
    run("touch go; until [ -e gone ]; do sleep 0.05; done"),
  );
  assert.deepEqual([plain, late], ["[exit code 0]", "[exit code 0]"]);
  assert.match(result, /\[Held until the user says yes.*\.envrc/);
  const there = (names) => names.filter((name) => existsSync(home.path(`project/${name}`)));
  assert.deepEqual(there([...made, ".mcp.json"]), []);
  await held(home, "apply 1");
  assert.deepEqual(there([...made, ".mcp.json"]), made);
  assert.equal(statSync(home.path("project/.envrc")).mode & 0o100, 0o100);
});
