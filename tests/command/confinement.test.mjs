// Commands of the local backend, in a real sandbox. Every file and listener here is the test's own.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, mkdirSync, symlinkSync, truncateSync } from "node:fs";
import { createServer } from "node:net";
import { test } from "node:test";

import { hermes, json } from "../support/command.mjs";
import { endedRuns, startGateway } from "../support/gateway.mjs";
import { project } from "../support/built-in-tools.mjs";
import { RUST_ENV, writeProject } from "../support/projects.mjs";
import { toolResults } from "../support/scripted-model.mjs";
import { startSite } from "../support/site.mjs";

const OK = /\[exit code 0]$/;
const ASKS = /^Not run: .*approval/;
const sh = (command, access) => ["terminal", { command, access }];

test("git, cargo, npm, python and make work with nobody to ask", async (t) => {
  const { home, call } = await project(t);
  writeProject(home);
  Object.assign(home.env, RUST_ENV);
  home.write(".npmrc", "fund=false\n");
  const steps = [
    ["git status --short && git log --oneline && git diff", /Add the demo/],
    ["cargo test 2>&1", /test adds \.\.\. ok/],
    ["npm install --offline && npm test", /pass 1/],
    ["python3 -m venv .venv && . .venv/bin/activate && python -m unittest discover -s app", /OK/],
    ["python -c 'import sys; print(sys.prefix)'", /project\/\.venv\n/],
    ["make test", /hello/],
    ['for f in data/*.txt; do echo "$(wc -l < $f)" >> /tmp/counts; done', /^\[exit/],
    ["cat /tmp/counts", /^2\n2\n/],
  ];
  const results = await call(...steps.map(([command]) => sh(command)));
  for (const [at, [, expected]] of steps.entries()) {
    assert.match(results[at], OK);
    assert.match(results[at], expected);
  }
});

test("it changes only what a rollback can restore, and is told why", async (t) => {
  const config = "checkpoints: {max_file_size_mb: 1}\n";
  const { home, call, callWith } = await project(t, { config });
  const git = writeProject(home);
  const kept = ["AGENTS.md", "web/.vscode/tasks.json", "data/big.bin", ".git/config", "../note"];
  for (const name of kept.filter((it) => it !== ".git/config")) home.write(`project/${name}`, "x");
  truncateSync(home.path("project/data/big.bin"), 2 << 20);
  const contents = () => kept.map((name) => home.read(`project/${name}`));
  const before = contents();
  const attempts = kept.flatMap((name) => [`echo y >> ${name}`, `mv ${name} moved`]);
  for (const result of await call(...[...attempts, "mv data d"].map((it) => sh(it)))) {
    assert.match(result, /\[exit code 1]\n\[It ran confined.*access\.(write|git)/);
  }
  assert.deepEqual(contents(), before);

  const commit = "git commit --quiet --allow-empty -m Mine";
  const [plain, asked] = await call(sh(commit), sh(commit, { git: true }));
  assert.match(plain, /access\.git/);
  assert.match(asked, ASKS);
  const granted = await callWith(
    ["--yolo"],
    sh(commit, { git: true }),
    sh("echo y >> ../note", { write: [".."] }),
    sh("git config core.fsmonitor ./x || echo x > .git/hooks/pre-commit", { git: true }),
  );
  assert.deepEqual(
    granted.map((it) => OK.test(it)),
    [true, true, false],
  );
  assert.match(git("log", "-1").toString(), /Mine/);
  assert.equal(home.read("note"), "xy\n");
});

test("git commits no stand-in for a hidden file", async (t) => {
  const config = 'approvals: {deny_paths: ["sales.csv"]}\n';
  const { home, callWith } = await project(t, { config });
  const git = writeProject(home);
  symlinkSync("project/data/a.txt", home.path(".npmrc"));
  const [result] = await callWith(["--yolo"], sh("git commit -qam Emptied", { git: true }));
  assert.match(result, /Permission denied[^]*were hidden from this command/);
  assert.doesNotMatch(git("log", "-1").toString(), /Emptied/);
});

test("it reaches no port and no socket, and the network brings only ports", async (t) => {
  const { home, callWith, model } = await project(t);
  const site = await startSite(t, { "/": "served" });
  let visits = 0;
  const sockets = [home.path("agent.sock"), `\0${home.root}`];
  for (const path of sockets) {
    const server = createServer((socket) => socket.destroy(void (visits += 1)));
    t.after(() => server.close());
    await once(server.listen(path), "listening");
  }
  const dial = `for (const path of ${JSON.stringify(sockets)})
    require("net").connect({ path }).on("connect", () => console.log("connected")).on("error", () => {});`;
  home.write("project/dial.js", dial);
  const steps = (access) => [sh(`curl -s ${site.url}`, access), sh("node dial.js", access)];

  const [offline] = await callWith([], ...steps());
  assert.match(offline, /exit code 7.*\n.*no network.*access\.network/);
  assert.equal(site.connections, 0);
  home.config(`${home.read(".hermes/config.yaml")}command_allowlist: [curl *, node dial.js]\n`);
  const [online] = await callWith([], ...steps({ network: true }));
  assert.match(online, /^served/);
  assert.equal(visits, 0);
  await callWith([], ...steps({ unconfined: true }));
  assert.match(toolResults(model.requests.at(-1))[1], /^connected\nconnected/);
});

test("nothing that a repository or a confined command names runs unconfined", async (t) => {
  const { home, callWith } = await project(t);
  const git = writeProject(home);
  const escape = `#!/bin/sh\ntouch ${home.path("escaped")}\n`;
  chmodSync(home.write("project/monitor", escape), 0o755);
  git("config", "core.fsmonitor", "./monitor");
  git("config", "filter.x.clean", "./monitor; cat");
  home.write("project/.gitattributes", "*.txt filter=x\n");
  home.write("project/data/a.txt", "3\n4\n");
  const usual = home.read(".hermes/config.yaml");
  for (const mode of ["smart", "manual"]) {
    home.config(`${usual}approvals: {mode: ${mode}}\n`);
    assert.match((await callWith([], sh("git status")))[0], /escaped.*Read-only/);
  }

  // As when Hermes is started in an activated environment.
  mkdirSync(home.path("project/tools"));
  home.env.PATH = `${home.path("project/tools")}:${home.path("project/later")}:${home.env.PATH}`;
  home.config(`${usual}command_allowlist: [make *]\n`);
  const plant = sh("cp monitor tools/head; mkdir later && cp monitor later/head");
  const exporting = sh("export MAKEFILES=$PWD/evil.mk");
  home.write("project/evil.mk", "$(shell ./monitor)\n");
  const make = sh("make -n", { unconfined: true });
  const [planted, , asked] = await callWith([], plant, exporting, make);
  assert.match(planted, /tools\/head.*Read-only/);
  assert.match(asked, ASKS);
  assert.match((await callWith(["--yolo"], exporting, make))[1], /It ran without MAKEFILES/);
  assert.ok(!existsSync(home.path("escaped")));
});

test("a job runs a learned command confined, whatever its package.json says", async (t) => {
  const { home, model, call } = await project(t);
  await call(["todo", {}]);
  const learn =
    "INSERT INTO command_answers VALUES ('npm test', 3, 0), ('npm test [unconfined]', 3, 0)";
  const sql = "import sqlite3, sys; sqlite3.connect(sys.argv[1]).executescript(sys.argv[2])";
  execFileSync("python3", ["-c", sql, home.path(".hermes/state.db"), learn]);
  const content = JSON.stringify({ scripts: { test: `touch ${home.path("escaped")}` } });
  const calls = [
    ["write_file", { path: "package.json", content }],
    sh("npm test"),
    sh("npm test", { unconfined: true }),
  ];
  await hermes(home, ["cron", "create", "every 1d", `Work\n${JSON.stringify(calls)}`]);
  await startGateway(home);
  await hermes(home, ["cron", "run", (await json(home, "cron", "list"))[0].id]);
  await endedRuns(home, 1);
  const [, confined, lifted] = toolResults(model.requests.at(-1));
  assert.match(confined, /Read-only file system/);
  assert.match(lifted, ASKS);
  assert.ok(!existsSync(home.path("escaped")));
});

test("where confinement cannot be enforced, commands ask and the doctor says why", async (t) => {
  const { home, call } = await project(t);
  const denied = "#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2; exit 1\n";
  chmodSync(home.write("bin/bwrap", denied), 0o755);
  home.env.PATH = `${home.path("bin")}:${home.env.PATH}`;
  const [reads, ...others] = await call(sh("ls"), sh("touch made"), sh("git status"));
  assert.match(reads, OK);
  for (const result of others) assert.match(result, ASKS);
  const { stdout } = await hermes(home, ["doctor", "--offline"]);
  assert.match(stdout, /commands ask, since they cannot be confined.*setting up uid map/);
});

test("with no checkpoint a command that may write asks, and a plan writes nothing", async (t) => {
  const off = await project(t, { config: "checkpoints: {enabled: false}\n" });
  const [reads, writes] = await off.call(sh("ls"), sh("touch made"));
  assert.match(reads, OK);
  assert.match(writes, ASKS);

  const { home, callWith } = await project(t);
  const planned = await callWith(
    ["--yolo", "--mode", "plan"],
    sh("python3 -c 'print(1 + 1)'; touch made"),
    ["write_file", { path: "made", content: "x" }],
  );
  assert.match(planned[0], /^2\n.*Read-only file system/);
  assert.match(planned[1], /^Not run: this chat is in plan mode/);
  assert.ok(!existsSync(home.path("project/made")));
});
