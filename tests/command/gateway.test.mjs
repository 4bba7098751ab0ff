// Starting, stopping and installing the gateway.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, readdirSync, rmSync } from "node:fs";
import { test } from "node:test";

import { hermes, hermesInTerminal, homeWith, json } from "../support/command.mjs";
import { runs, startGateway, status } from "../support/gateway.mjs";
import { hermesProgram, processesWith, scriptedServer } from "../support/programs.mjs";
import { inOrder } from "../support/scripted-model.mjs";
import { until } from "../support/waiting.mjs";

/** Its id, after which it is killed if the test fails before it has stopped it. */
async function adopt(home) {
  const { pid } = (await status(home)).gateway;
  assert.ok(pid);
  home.after(() => processesWith(hermesProgram).includes(pid) && process.kill(pid, "SIGKILL"));
  return pid;
}

test("one gateway runs for a home, outlives its terminal, and stops in good order", async (t) => {
  const { home, model } = await homeWith(
    t,
    () => new Promise(() => {}),
    (it) => ({ work: scriptedServer({ journal: it.path("journal") }) }),
  );
  const gateway = (...args) => hermes(home, ["gateway", ...args]);
  assert.match((await gateway("status")).stdout, /^Not running/);
  assert.match((await gateway("stop")).stdout, /was not running/);
  const terminal = hermesInTerminal(home, ["gateway", "start"]);
  const rival = gateway("start");
  assert.deepEqual([(await terminal.ended).code, (await rival).code], [0, 0]);
  const pid = await adopt(home);
  assert.equal(Number(execFileSync("ps", ["-o", "sid=", "-p", String(pid)])), pid);
  const second = await gateway("run");
  assert.equal(second.code, 1);
  assert.match(second.stderr, new RegExp(`already, as process ${pid}\n.*gateway stop`));
  home.write(".hermes/profiles/other/config.yaml");
  assert.equal((await json(home, "-p", "other", "gateway", "status")).gateway.pid, null);

  await hermes(home, ["cron", "create", "1s", "Think for ever"]);
  await until("the model is asked", () => model.requests.length === 1);
  assert.equal((await runs(home))[0].state.kind, "running");
  assert.match((await gateway("restart")).stdout, /^The gateway is running/);
  assert.notEqual(await adopt(home), pid);
  await until("the run goes on", () => model.requests.length === 2);
  home.config("model: [\n");
  assert.match((await gateway("restart")).stderr, /config\.yaml has an error/);
  assert.equal((await gateway("stop")).stdout, "The gateway has stopped.\n");
  assert.deepEqual(processesWith(home.path("journal")), []);
  assert.equal((await runs(home))[0].state.kind, "queued", "no call was under way");
  assert.match((await gateway("start")).stderr, /config\.yaml has an error/);
  assert.equal((await status(home)).gateway.pid, null);
});

test("a killed gateway shows as down, and one that has lost its lock leaves", async (t) => {
  const { home } = await homeWith(t, inOrder());
  const first = await startGateway(home);
  first.child.kill("SIGKILL");
  await first.ended;
  assert.equal((await status(home)).gateway.pid, null);
  const second = await startGateway(home);
  second.child.kill("SIGTERM");
  assert.equal((await second.ended).code, 0);
  const third = await startGateway(home);
  rmSync(home.path(".hermes/locks"), { recursive: true });
  await hermes(home, ["cron", "create", "1h", "Anything"]);
  await third.logs("stopped");
});

test("`install` writes a user service, and `start` then goes through it", async (t) => {
  const { home } = await homeWith(t, inOrder());
  const units = home.path(".config/systemd/user");
  // It does what systemd would with the unit's command and environment.
  const standIn = `#!/bin/sh
echo "$2" >> ${home.path("asked")}
[ -e ${home.path("no-bus")} ] && { echo 'Failed to connect to bus' >&2; exit 1; }
[ "$2" = restart ] || exit 0
[ -e ${home.path("no-start")} ] && { echo 'Job failed' >&2; exit 1; }
unit="${units}/$3.service"
exec </dev/null >/dev/null 2>&1
eval "exec env -i HOME=$HOME $(sed -n 's/^Environment=//p' "$unit" | tr '\\n' ' ') \\
  $(sed -n 's/^ExecStart=//p' "$unit")" &
`;
  chmodSync(home.write("my bin/systemctl", standIn), 0o755);
  const env = { PATH: `${home.path("my bin")}:${home.env.PATH}:/100%` };
  const gateway = (word) => hermes(home, ["gateway", word], { env });

  home.write("no-bus");
  assert.match((await gateway("install")).stderr, /Failed to connect to bus/);
  assert.deepEqual(readdirSync(units), []);
  rmSync(home.path("no-bus"));
  home.write("no-start");
  assert.match((await gateway("install")).stderr, /Job failed[^]*Nothing was kept/);
  assert.deepEqual(readdirSync(units), []);
  assert.match(home.read("asked"), /enable\nrestart\ndisable\n$/);
  for (const name of ["no-start", "asked"]) rmSync(home.path(name));

  const { code, stdout, stderr } = await gateway("install");
  assert.equal(code, 0, stderr);
  await adopt(home);
  const [unit] = readdirSync(units);
  assert.ok(stdout.includes(unit));
  assert.match(home.read(`.config/systemd/user/${unit}`), /:\/100%%"\nRestart=on-failure/);
  await gateway("stop");
  await gateway("start");
  await adopt(home);
  await gateway("uninstall");
  assert.equal(home.read("asked"), "daemon-reload\nenable\nrestart\nrestart\ndisable\n");
  assert.ok(!existsSync(`${units}/${unit}`));
  assert.equal((await status(home)).gateway.pid, null);
});
