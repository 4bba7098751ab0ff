import assert from "node:assert/strict";
import { chmodSync, existsSync, mkdirSync } from "node:fs";
import { test } from "node:test";

import { hermes, homeWith } from "../support/command.mjs";
import { startKeyring } from "../support/keyring.mjs";
import { scriptedServer, serversConfig } from "../support/programs.mjs";
import { scratch } from "../support/scratch.mjs";
import { until } from "../support/waiting.mjs";

const SECRET = "sk-very-private-0123456789";

async function doctor(home, args = [], env = {}) {
  const { code, stdout, stderr } = await hermes(home, ["doctor", "--json", ...args], { env });
  const { ok, findings } = JSON.parse(stdout);
  assert.equal(code, ok ? 0 : 1);
  assert.deepEqual(
    findings.filter((it) => (it.status === "ok") === Boolean(it.fix)),
    [],
  );
  assert.ok(!(stdout + stderr).includes(SECRET), stdout);
  const about = (subject) =>
    findings
      .filter((it) => it.subject === subject)
      .map((it) => `${it.status}: ${it.message} | ${it.fix}`)
      .join("\n");
  return {
    ok,
    about,
    failed: findings.filter((it) => it.status === "failed").map((it) => it.subject),
  };
}

test("a sound home passes, with its servers tried together and nothing left behind", async (t) => {
  const keyring = await startKeyring();
  t.after(keyring.close);
  const { home, model } = await homeWith(
    t,
    () => ({ text: "OK" }),
    (home) => ({
      one: scriptedServer({ journal: home.path("journal"), startWhen: home.path("go") }),
      two: scriptedServer({ journal: home.path("journal"), startWhen: home.path("go") }),
      off: { command: "no-such-program", enabled: false },
    }),
  );
  const starts = () => home.journal("journal").filter(({ method }) => method === "start").length;
  const offline = await doctor(home, ["--offline"]);
  assert.match(offline.about("scripted") + offline.about("one"), /^skipped.*skipped/);
  assert.match(offline.about("sign-ins"), /^note: no keychain/);
  assert.deepEqual([offline.ok, starts(), model.requests.length], [true, 0, 0]);

  const running = doctor(home, [], keyring.env);
  await until("both have started, though neither has answered", () => starts() === 2);
  home.write("go");
  const { ok, about } = await running;
  assert.deepEqual(
    [ok, model.requests.length, about("off"), about("ignored keys")],
    [true, 1, "", ""],
  );
  for (const subject of ["config.yaml", "scripted", "sign-ins", "node", "one", "two"]) {
    assert.match(about(subject), /^ok/, subject);
  }
  assert.equal(await keyring.items(), 0);
  assert.ok(!existsSync(home.path(".hermes/state.db")));

  await keyring.lock();
  const locked = await doctor(home, ["--offline"], keyring.env);
  assert.match(locked.about("sign-ins"), /^warning: .*locked.*Unlock/);
});

test("each fault is named with its fix, and no secret is shown", async (t) => {
  const { home, model } = await homeWith(t, () => ({ status: 401, error: `bad key ${SECRET}` }));
  const exit = { code: 3, stderr: `\u001b[2Jno access for ${SECRET}` };
  const servers = serversConfig({
    dies: { ...scriptedServer({ exit }, { colour: "red" }), command: process.execPath },
    python: { command: "uvx", args: ["some-server"] },
    unset: { command: "/bin/sh", env: { A: "${NOT_SET}" } },
    off: { command: "npx", enabled: false },
  });
  const others =
    "stt: {voice: a}\nagent: {max_turns: lots, verbose: true, disabled_toolsets: []}\n";
  home.config(`${model.config}  api_key: \${MODEL_KEY}\n${others}${servers}`);
  chmodSync(home.write(".hermes/.env", `MODEL_KEY=${SECRET}\n`), 0o644);
  const foreign = "SQLite format 3\0".padEnd(200, "\0");
  home.write(".hermes/state.db", foreign);
  mkdirSync(home.path("empty"));
  const env = { PATH: home.path("empty") };

  const { about, failed } = await doctor(home, [], env);
  assert.deepEqual(failed, ["scripted", "uvx", "dies", "python", "unset"]);
  for (const [subject, expected] of Object.entries({
    "config.yaml": /warning: `agent.max_turns` must be a whole number/,
    "ignored keys": /: stt, agent.verbose, mcp_servers.dies.colour \|/,
    ".env": /^warning: .*mode 644.*chmod 600/,
    "state.db": /`hermes import-agent hermes`/,
    scripted: /refused the key.*`hermes setup`/,
    uvx: /needed by 'python'.*astral/,
    npx: /^note: not found, and no enabled server needs it/,
    dies: /exited with code 3\s.*no access for/,
    unset: /Add NOT_SET=/,
  })) {
    assert.match(about(subject), expected);
  }
  assert.equal(home.read(".hermes/state.db"), foreign);
  assert.deepEqual((await doctor(home, ["--offline"], env)).failed, ["uvx", "python", "unset"]);

  const { code, stdout, stderr } = await hermes(home, ["doctor"], { env });
  assert.match(stdout, /^runtimes\n {2}- node: not found.*\n {4}It comes with Node/m);
  assert.ok(!stdout.includes("\u001b") && !stdout.includes(SECRET));
  assert.deepEqual([code, stderr.split("\n").at(-2)], [1, "error: 5 checks failed"]);
});

test("it runs with no config, and with a broken one", async (t) => {
  const home = scratch(t);
  assert.match((await doctor(home)).about("default"), /^failed: no model .*`hermes setup`/);
  home.config(`model:\n  api_key: ${SECRET}: [\n`);
  const { about, failed } = await doctor(home);
  assert.deepEqual(failed, ["config.yaml"]);
  assert.match(about("config.yaml"), /line 2/);
  assert.match(about("default"), /^skipped/);
});

test("bubblewrap is tried once a server has a sandbox, offline too", async (t) => {
  const home = scratch(t);
  const verdict = async (keys, env) => {
    home.config(serversConfig({ s: scriptedServer({}, keys) }));
    return (await doctor(home, ["--offline"], env)).about("bubblewrap");
  };
  const without = { PATH: home.path("bin") };
  assert.equal(await verdict({}, without), "");
  assert.equal(await verdict({ sandbox: {}, enabled: false }, without), "");
  assert.match(await verdict({ sandbox: {} }), /^ok/);
  assert.match(await verdict({ sandbox: {} }, without), /^failed: .*not installed \| Install/);
  const denied = "#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2; exit 1\n";
  chmodSync(home.write("bin/bwrap", denied), 0o755);
  assert.match(await verdict({ sandbox: {} }, without), /^failed: .*setting up uid map/);
});

test("a webhook route that takes no deliveries fails, also offline", async (t) => {
  const { home, model } = await homeWith(t, () => ({ text: "OK" }));
  const routes = { good: { secret: SECRET }, open: {}, odd: { secret: SECRET, filters: [1] } };
  const check = (extra) => {
    const webhook = JSON.stringify({ enabled: true, extra });
    home.config(`${model.config}platforms: {webhook: ${webhook}}\n`);
    return doctor(home, ["--offline"]);
  };
  const { about, failed } = await check({ routes });
  assert.deepEqual(failed, ["open", "odd"]);
  assert.match(about("open") + about("odd"), /routes\.open\.secret.*routes\.odd\.filters/);
  assert.deepEqual((await check({ port: "high" })).failed, ["listener"]);
});
