// The `terminal` tool beyond the backends' contract: sudo, bad input, and what is not available.
import assert from "node:assert/strict";
import { chmodSync, existsSync, readFileSync, readdirSync, symlinkSync } from "node:fs";
import { test } from "node:test";

import { startAgent } from "../support/backends/agent.mjs";
import { startDaytona } from "../support/backends/daytona.mjs";
import { fakeModal } from "../support/backends/modal.mjs";
import { startSshd } from "../support/backends/sshd.mjs";
import { hermes, hermesInTerminal, homeWith } from "../support/command.mjs";
import { project } from "../support/built-in-tools.mjs";
import { scratch } from "../support/scratch.mjs";
import { inOrder, offeredTools, toolResults } from "../support/scripted-model.mjs";

const PASSWORD = `c0rrect 'h\\orse" $x`;
const UNCONFINED = { access: { unconfined: true } };

/** Takes the password as sudo does with `-A`, in up to three tries, and notes each of them. */
function withSudo(home) {
  const script = `#!/bin/sh
[ "$1" = -A ] && shift || exit 9
for try in 1 2 3; do
  "$SUDO_ASKPASS" prompt >${home.path("given")} || exit 1
  echo try >>${home.path("tries")}
  cmp -s ${home.path("given")} ${home.write("password", `${PASSWORD}\n`)} && exec "$@"
done
exit 1
`;
  chmodSync(home.write("bin/sudo", script), 0o755);
  return { PATH: `${home.path("bin")}:${process.env.PATH}` };
}

/** Prints every place where the command could have met the password, in a form that is not masked. */
const SNOOP = "{ cat; env; ps -Aww -o args=; } | grep -c 'c0rr[e]ct'";

test("SUDO_PASSWORD reaches sudo alone, and only for a command that runs sudo", async (t) => {
  const home = scratch(t);
  const env = { ...withSudo(home), SUDO_PASSWORD: PASSWORD };
  const agent = await startAgent(home, { env, terminal: { env_passthrough: ["SUDO_PASSWORD"] } });
  assert.equal(await agent.run(`echo piped | sudo cat; ${SNOOP}`), "piped\n0\n[exit code 1]");
  assert.equal(await agent.run(`sudo sh -c "${SNOOP}"`, { pty: false }), "0\n[exit code 1]");
  assert.equal(await agent.run("cat password"), "••••••••\n[exit code 0]");
  await agent.run("sudo touch later", { background: true });
  await agent.process("wait", "proc_1");
  assert.ok(existsSync(home.path("later")));

  home.write("install.sh", "sudo touch hidden");
  for (const command of ["sh install.sh", "sh install.sh # sudo", "ls sudo; sh install.sh sudo"]) {
    assert.match(await agent.run(command, UNCONFINED), /No password for sudo.*\n\[exit code 1]$/);
  }
  assert.ok(!existsSync(home.path("hidden")));
  await agent.finish();
});

test("a wrong SUDO_PASSWORD is tried once", async (t) => {
  const home = scratch(t);
  const agent = await startAgent(home, { env: { ...withSudo(home), SUDO_PASSWORD: "wrong-1234" } });
  assert.match(await agent.run("sudo true"), /^No password for sudo/);
  assert.equal(home.read("tries"), "try\n");
  await agent.finish();
});

test("the user is asked for sudo's password, again after a slip, and it is kept nowhere", async (t) => {
  const command = `sudo true && sudo cat password; ${SNOOP}`;
  const script = inOrder(
    { calls: [{ name: "terminal", arguments: { command } }] },
    { text: "Fin." },
  );
  const { home, model } = await homeWith(t, script);
  const terminal = hermesInTerminal(home, ["--yolo", "chat"], withSudo(home));
  await terminal.sees("scripted");
  terminal.type("Go\r");
  for (const typed of ["a-slip-1234", PASSWORD]) {
    await terminal.sees("sudo needs your password");
    await terminal.sees("Password for sudo");
    terminal.type(`${typed}\r`);
  }
  await terminal.sees("Fin.");
  terminal.type("/quit\r");
  await terminal.ended;
  assert.deepEqual(toolResults(model.requests[1]), ["••••••••\n0\n[exit code 1]"]);
  const saved = readdirSync(home.path(".hermes"), { recursive: true, withFileTypes: true })
    // The checkpoint has a copy of the file in which this test keeps the right password.
    .filter((entry) => entry.isFile() && !entry.parentPath.includes("checkpoints"))
    .map((entry) => readFileSync(`${entry.parentPath}/${entry.name}`, "latin1"));
  assert.doesNotMatch([...saved, terminal.screen()].join(), /c0rrect|a-slip/);
});

test("bad arguments run nothing, and the shell survives what a command does to it", async (t) => {
  const home = scratch(t);
  const agent = await startAgent(home, { env: { JAVA_HOME: "/opt/java", MY_TOKEN: "t0ken-1234" } });
  const { process } = agent;
  const run = (command, more) => agent.run(command, { ...UNCONFINED, ...more });
  assert.match(await run(" "), /^Not run: the command is empty/);
  assert.match(await run("touch ran\0"), /^Not run: .*NUL/);
  assert.match(await run(`touch ran #${"x".repeat(100_000)}`), /^Not run: .*longer than/);
  assert.match(await run("touch ran", { timeout: -1 }), /^Not run: `timeout`/);
  assert.match(await process("poll", "proc_9"), /^There is no proc_9/);
  assert.match(await process("poll"), /`session_id` is missing/);
  assert.match(await process("restart", "proc_1"), /bad arguments.*`list`/);
  assert.ok(!existsSync(home.path("ran")));

  assert.equal(await run("echo $JAVA_HOME ${MY_TOKEN-none}"), "/opt/java none\n[exit code 0]");
  assert.equal(await run("set -euxC; export A=1"), "++ export A=1\n++ A=1\n[exit code 0]");
  assert.equal(await run("trap 'echo bye' EXIT; export A=${A}2"), "bye\n[exit code 0]");
  assert.equal(await run("exec echo $A"), "12\n[exit code 0]");
  assert.equal(await run("kill -9 $$"), "[exit code 137]");
  assert.equal(await agent.run("kill -9 $$"), "[exit code 137]");
  assert.match(await run("kill -9 $PPID; sleep 900"), /^\[outcome unknown/);
  assert.match(await run("yes", { timeout: 1 }), /^y\ny\n[^]*left out[^]*Timed out/);
  assert.equal(await run("export PATH=/none"), "[exit code 0]");
  assert.equal(await run("echo $PATH; rm=$(command -pv rm); export rm"), "/none\n[exit code 0]");
  await run('$rm -r "${HERMES_JOB%/*}"');
  assert.match(await run("echo again"), /temporary folder was deleted; try again/);
  assert.match(await run("echo $A"), /^12\n\[exit code 0]\n\[The earlier connection/);
  await agent.finish();
});

test("a command gets to no other folder than the one that was judged", async (t) => {
  const { home, call } = await project(t);
  home.write(".hermes/note", "ours");
  home.write("project/a/b/c/.keep");
  symlinkSync(home.path("project/a/b/c"), home.path("project/link"));
  const run = async (command, workdir) => (await call(["terminal", { command, workdir }]))[0];
  assert.match(await run("cat note", "../.hermes"), /needs the user's approval/);
  assert.match(await run("cat note", "../.her\0mes"), /^Not run: `workdir` holds a NUL/);
  assert.match(await run("cat note", "link/../../.hermes"), /^Not run: .*does not exist/);
  assert.match(await run("cd link; cd ../..; cat .hermes/note"), /No such file.*project\/a]$/s);
  assert.match(await run("cd -L link/../.. && cat .hermes/note"), /Permission denied/);
});

test("a backend that cannot be had offers no tool, and the doctor says why", async (t) => {
  const { home, model } = await homeWith(t, () => ({ text: "OK" }));
  const nothing = { PATH: home.path("empty") };
  for (const [section, reason, env] of [
    ["terminal: {backend: dokcer}", /terminal.backend.*one of local, docker/],
    ["terminal: {backend: [ssh]}", /terminal.backend/],
    ["terminal:\n  backend: ${UNSET}", /UNSET/],
    ["terminal: {backed: docker}", /terminal.backend/],
    ["termnal: {backend: docker}", /termnal/],
    ["terminal: docker", /`terminal`/],
    ["", /TERMINAL_ENV/, { TERMINAL_ENV: "vercel" }],
    ["terminal: {backend: docker, docker_network: flase}", /docker_network.*true or false/],
    ["terminal: {backend: docker}", /docker or podman installed/],
    ["terminal: {backend: singularity}", /apptainer or singularity installed/],
    ["terminal: {backend: ssh}", /terminal.ssh_host/],
    ["terminal: {backend: modal}", /modal installed/],
    ["terminal: {backend: daytona}", /DAYTONA_API_KEY/],
  ]) {
    home.config(`${model.config}${section}\n`);
    const options = { env: { ...nothing, ...env } };
    await hermes(home, ["chat", "-q", "Hi"], options);
    const offered = offeredTools(model.requests.pop());
    const local = offered.filter((name) => /^(terminal|process|.*_files?|patch)$/.test(name));
    assert.deepEqual(local, [], section);
    assert.match(await finding(home, options, "--offline"), reason);
  }
  const refused = await hermes(home, ["config", "set", "terminal.backend", "dokcer"]);
  assert.match(refused.stderr, /terminal.backend/);
  assert.match(home.read(".hermes/config.yaml"), /backend: daytona/);
});

async function finding(home, options, ...flags) {
  const { findings } = JSON.parse(
    (await hermes(home, ["doctor", "--json", ...flags], options)).stdout,
  );
  const { status, message } = findings.find(({ area }) => area === "terminal");
  assert.equal(status, "failed");
  return message;
}

test("a backend that refuses says why, and nothing runs here instead", async (t) => {
  const unknownHost = async (home) => {
    const site = await startSshd(home);
    home.write("known_hosts", "");
    return site;
  };
  const withVariable = (start, name) => async (home) => {
    const site = await start(home);
    return { ...site, env: { ...site.env, [name]: "wrong-0123456789" } };
  };
  for (const [setUp, reason] of [
    [unknownHost, /Host key verification failed.*ssh -p \d+ 127.0.0.1/],
    [withVariable(fakeModal, "MODAL_TOKEN_SECRET"), /AuthError/],
    [withVariable(startDaytona, "DAYTONA_API_KEY"), /401.*DAYTONA_API_KEY/],
  ]) {
    const home = scratch(t);
    const site = await setUp(home);
    const agent = await startAgent(home, site);
    assert.match(await agent.run(`touch ${home.path("ran")}`), reason);
    await agent.finish();
    assert.ok(!existsSync(home.path("ran")));
    agent.model.close();
    assert.match(await finding(home, site), reason);
  }
});

test("a sub-agent's processes end with it, and its files stay in the sandbox", async (t) => {
  const home = scratch(t);
  const site = await startDaytona(home);
  const agent = await startAgent(home, site);
  await agent.call("delegate_task", { goal: "Make a file" });
  await agent.run("touch made; cd /; sleep 900 & echo $! >/workspace/pid");
  await agent.say("Made.");
  const wait = "while grep -qs sleep /proc/$(cat pid)/cmdline; do sleep 0.1; done";
  assert.equal(await agent.run(`${wait}; ls`), "made\npid\n[exit code 0]");
  await agent.finish();
  assert.equal(site.requests.filter(({ method }) => method === "DELETE").length, 1);
});

test("over ssh, `terminal.cwd` is the other machine's, and a login script may chatter", async (t) => {
  const home = scratch(t);
  const site = await startSshd(home);
  home.write("remote/workspace/project/there.txt");
  home.write("remote/workspace/.ssh/rc", "echo Welcome; echo Beware >&2");
  const agent = await startAgent(home, {
    ...site,
    terminal: { ...site.terminal, cwd: "~/project" },
  });
  assert.equal(await agent.run("whoami; ls"), "ada\nthere.txt\n[exit code 0]");
  await agent.finish();
});

test("a few characters in an East Asian code page are read as the user's language has them", async (t) => {
  for (const [LANG, bytes, text] of [
    ["ja_JP.UTF-8", "\\212\\256\\227\\271", "完了"],
    ["zh_CN.UTF-8", "\\304\\343\\272\\303", "你好"],
  ]) {
    const agent = await startAgent(scratch(t), { env: { LANG } });
    assert.equal(await agent.run(`printf '${bytes}\\n'`), `${text}\n[exit code 0]`);
    await agent.finish();
  }
});
