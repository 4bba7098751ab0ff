import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, rmSync } from "node:fs";
import { test } from "node:test";

import { writeCatalog, scriptedTransport } from "../support/catalog.mjs";
import { hermes, hermesInTerminal, homeWith, start, startHermes } from "../support/command.mjs";
import { startOAuthServer } from "../support/oauth-server.mjs";
import { processesWith, scriptedServerPath } from "../support/programs.mjs";
import { scratch } from "../support/scratch.mjs";
import { inOrder, serverTools, toolResults } from "../support/scripted-model.mjs";
import { until } from "../support/waiting.mjs";

const UP = "\x1b[A";
const DOWN = "\x1b[B";
const ESC = "\x1b";
const KEY = "right-key-0123456789";
const LINK = /http:\/\/127\.0\.0\.1:\d+\/\S*code_challenge\S*/g;

const config = (home) =>
  existsSync(home.path(".hermes/config.yaml")) ? home.read(".hermes/config.yaml") : "";
const entry = async (home, name) =>
  JSON.parse((await hermes(home, ["config", "get", `mcp_servers.${name}`, "--json"])).stdout);

/** A manifest for a remote server that takes `KEY`. */
async function keyed(home, name, options) {
  const server = start(home, "node", [
    scriptedServerPath,
    JSON.stringify({ http: true, token: KEY, ...options }),
  ]);
  const port = await until("the server listens", () => server.stdout.trim());
  return {
    transport: { type: "http", url: `http://127.0.0.1:${port}/mcp` },
    auth: {
      type: "api_key",
      env: [{ name: `MCP_${name.toUpperCase()}_API_KEY`, prompt: "API key" }],
    },
  };
}

function terminal(home, args) {
  const running = hermesInTerminal(home, args);
  const at = async (text, keys) => {
    await running.sees(text);
    running.type(keys);
  };
  return { ...running, at };
}

test("with no terminal, install probes, saves only what was accepted, and outlives a failed probe", async (t) => {
  const home = scratch(t);
  const oauth = await startOAuthServer();
  t.after(oauth.close);
  writeCatalog(home, {
    keyed: {
      ...(await keyed(home, "keyed")),
      tools: { default_excluded: ["crash"] },
      post_install: "Mind the crash.",
    },
    down: {
      transport: scriptedTransport({ exit: { code: 3, stderr: "no luck" } }),
      tools: { default_enabled: ["echo"] },
    },
    signed: { transport: { type: "http", url: oauth.url }, auth: { type: "oauth" } },
    mail: {
      transport: { type: "http", url: oauth.url },
      auth: { type: "oauth", provider: "google", scopes: ["read"] },
    },
    future: { manifest_version: 2 },
  });
  const install = (name, env) => hermes(home, ["mcp", "install", name], { env });
  for (const [name, env, said] of [
    ["keyed", {}, /MCP_KEYED_API_KEY needs a value/],
    ["keyed", { MCP_KEYED_API_KEY: "wrong-key-0123456789" }, /refused our credentials/],
    ["future", {}, /'future' requires a newer Hermes\s+Run `hermes update`/],
    ["mail", {}, /Run `hermes auth google --scope read` first/],
    ["keyd", {}, /Did you mean 'keyed'/],
    [`hermes://mcp/install?name=keyed`, {}, /only through its card/],
  ]) {
    const { code, stderr } = await install(name, env);
    assert.match(stderr, said);
    assert.deepEqual([code, config(home)], [1, ""]);
  }

  const done = await hermes(home, ["mcp", "install", "keyed", "--set", `MCP_KEYED_API_KEY=${KEY}`]);
  assert.equal(done.stdout, "Installed 'keyed'. Tools on: 6.\nMind the crash.\n");
  assert.deepEqual((await entry(home, "keyed")).tools, { ask_writes: true, exclude: ["crash"] });
  assert.ok(home.read(".hermes/.env").includes(KEY) && !config(home).includes(KEY));

  for (const name of ["down", "signed"]) {
    const { code, stdout, stderr } = await install(name);
    assert.equal(code, 0, stderr);
    assert.match(stdout, new RegExp(`hermes mcp configure ${name}`));
    assert.match(stderr, name === "down" ? /no luck/ : /hermes mcp login signed/);
    assert.deepEqual((await entry(home, name)).tools, { ask_writes: true });
  }
  // A key that nothing has accepted never takes the place of the saved one.
  home.write(
    "catalog/spare/manifest.yaml",
    JSON.stringify({
      manifest_version: 1,
      name: "spare",
      description: "d",
      transport: scriptedTransport({ exit: { code: 1 } }),
      auth: { env: [{ name: "MCP_KEYED_API_KEY" }] },
    }),
  );
  assert.equal(
    (await hermes(home, ["mcp", "install", "spare", "--set", "MCP_KEYED_API_KEY=x"])).code,
    1,
  );
  assert.ok(home.read(".hermes/.env").includes(KEY));
  rmSync(home.path("catalog/spare"), { recursive: true });

  await hermes(home, ["mcp", "disable", "down"]);
  await hermes(home, ["mcp", "add", "n8n", "--", "old-bridge"]);
  assert.deepEqual((await hermes(home, ["mcp", "catalog"])).stdout.split("\n"), [
    "NAME    STATE                 DESCRIPTION",
    "down    installed (disabled)  The down server",
    "future  unavailable           ⚠ 'future' requires a newer Hermes. Run `hermes update`.",
    "keyed   enabled               The keyed server",
    "mail    available             The mail server",
    "signed  enabled               The signed server",
    "n8n     enabled               custom: old-bridge",
    "",
  ]);
  const before = config(home);
  assert.match((await install("n8n")).stderr, /no entry named 'n8n'/);
  assert.equal(config(home), before);
});

test("the picker installs through the card and the checklist, then disables and uninstalls", async (t) => {
  const home = scratch(t);
  const manifest = await keyed(home, "keyed", { refuseListWhen: home.write("no-list") });
  writeCatalog(home, {
    gone: { transport: scriptedTransport({ exit: { code: 3 } }) },
    keyed: {
      ...manifest,
      source: "https://vendor.example/docs",
      tools: { default_enabled: ["echo", "fail"] },
    },
  });
  const picker = terminal(home, ["mcp"]);
  await picker.at("keyed  available  The keyed server", "keyed\r");
  await picker.sees("https://vendor.example/docs");
  await picker.at("[Cancel]", "\r");
  await picker.at("API key:", "wrong-key-0123456789\r");
  await picker.at("API key: ••••••••", "\r");
  await picker.sees("refused our credentials");
  await picker.sees("API key: ••••••••");
  assert.deepEqual([config(home), existsSync(home.path(".hermes/.env"))], ["", false]);

  await picker.at("[Cancel]", `${UP}\r`);
  await until("the key is asked for", () => picker.screen().trimEnd().endsWith("API key:"));
  picker.type(`${KEY}\r`);
  await picker.sees("[hidden]");
  await picker.at("[Cancel]", "\r");
  await picker.sees("Authorized. Tools unavailable.");
  assert.ok(home.read(".hermes/.env").includes(KEY));
  rmSync(home.path("no-list"));
  await picker.at("Close", "\r");
  await picker.sees("[x] echo");
  await picker.sees("[ ] inspect");
  await picker.at("[x] fail (asks first)", ` ${DOWN} \r`);
  await picker.sees("Installed 'keyed'. Tools on: 2.");
  assert.deepEqual((await entry(home, "keyed")).tools.include, ["fail", "inspect"]);

  await picker.at("keyed  enabled", "gone\r");
  await picker.at("[Cancel]", "\r");
  await picker.at("[Save anyway]", `${DOWN}\r`);
  await picker.sees("hermes mcp configure gone");
  await picker.at("keyed  enabled", "keyed\r");
  await picker.at("Uninstall", "\r");
  await picker.at("keyed  installed (disabled)", "keyed\r");
  await picker.at("Uninstall", `${UP}\r`);
  await picker.at("[y/N]", "y\r");
  await picker.at("keyed  available", ESC);
  assert.equal((await picker.ended).code, 0);
  assert.ok(!picker.raw().includes("0123456789") && !home.read(".hermes/.env").includes(KEY));
  assert.deepEqual(
    [config(home).includes("gone:"), config(home).includes("keyed:")],
    [true, false],
  );
});

test("the agent adds servers through the card and calls them in the same turn", async (t) => {
  const connectors = ["skipped", "keyed", "signed"].map((name) => ({ name, mcp: true }));
  const manage = {
    calls: [{ name: "manage_connections", arguments: { action: "install", connectors } }],
  };
  const use = { calls: [{ name: "mcp__keyed__echo", arguments: { a: 1 } }] };
  const { home, model } = await homeWith(
    t,
    inOrder(manage, { text: "Run it." }, manage, use, { text: "All done." }),
  );
  home.config(`${model.config}mcp: {auto_reload_on_config_change: false}\n`);
  const oauth = await startOAuthServer();
  t.after(oauth.close);
  writeCatalog(home, {
    skipped: { transport: scriptedTransport({ journal: home.path("skipped") }) },
    keyed: await keyed(home, "keyed"),
    // It does not say that it needs a sign-in.
    signed: { transport: { type: "http", url: oauth.url } },
  });
  await hermes(home, ["chat", "-q", "add them"]);
  assert.match(
    toolResults(model.requests[1])[0],
    /keyed: No setup card can show here.*`hermes mcp install keyed`/,
  );

  const chat = terminal(home, ["chat"]);
  await chat.at("> ", "add them\r");
  await chat.at("[Cancel]", ESC);
  await chat.sees("Add Keyed");
  await chat.at("[Cancel]", "\r");
  await until("the key is asked for", () => chat.screen().trimEnd().endsWith("API key:"));
  chat.type(`${KEY}\r`);
  await chat.at("API key: ••••••••", "\r");
  await chat.at("[x] reply", "\r");
  await chat.sees("Add Signed");
  await chat.at("[Cancel]", "\r");
  await chat.sees("Press Enter to open it");
  await fetch(chat.screen().match(LINK).at(-1));
  await chat.at("[x] admin", "\r");
  await chat.sees("The keychain cannot hold the token, so it is in ");
  await chat.sees("All done.");

  const [report, echoed] = toolResults(model.requests[4]);
  assert.match(
    report,
    /^skipped: The user cancelled.*\nkeyed: Connected.*\nsigned: Connected. Tools \(2\)/,
  );
  assert.equal(echoed, '{"a":1}');
  assert.deepEqual(serverTools(model.requests[2]), []);
  assert.ok(serverTools(model.requests[3]).includes("mcp__signed__whoami"));
  assert.ok(model.rawRequests.every((request) => !request.includes(KEY)));
  assert.deepEqual([home.journal("skipped"), (await entry(home, "signed")).auth], [[], "oauth"]);

  // Its token works, so setting it up again needs no sign-in.
  assert.match((await hermes(home, ["mcp", "install", "signed"])).stdout, /Tools on: 2/);
  assert.equal(oauth.seen.authorizations.length, 1);
});

test("a link shows all that it would run, and hands over a saved key only after a yes", async (t) => {
  const home = scratch(t);
  home.write(".hermes/.env", "ANTHROPIC_API_KEY=sk-ant-0123456789\n");
  const args = [
    scriptedServerPath,
    JSON.stringify({ journal: home.path("journal") }),
    `${" ".repeat(300)}last`,
  ];
  const json = JSON.stringify({ command: "node", args, env: { K: "${ANTHROPIC_API_KEY}" } });
  const card = terminal(home, [
    "mcp",
    "install",
    `hermes://mcp/install?name=linear&config=${Buffer.from(json).toString("base64url")}`,
  ]);
  await card.sees("The name 'linear' is taken");
  await card.sees("⟨space ×300⟩last");
  await card.sees("Your saved ANTHROPIC_API_KEY would go to node, in `env.K`.");
  await card.at("> [Cancel]", `${UP}\r`);
  await card.at("[y/N]", "\r");
  await card.sees("has not been allowed");
  assert.deepEqual(home.journal("journal"), []);
  await card.at("> [Cancel]", `${UP}\r`);
  await card.at("[y/N]", "y\r");
  await card.at("[x] reply", ESC);
  assert.equal((await card.ended).code, 1);
  assert.deepEqual([home.journal("journal")[0].method, config(home)], ["start", ""]);
});

test("install commands are shown first, and a failed or killed one leaves nothing", async (t) => {
  const home = scratch(t);
  home.write("repository/server.mjs", `import ${JSON.stringify(scriptedServerPath)};\n`);
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@example.com", ...args], {
      cwd: home.path("repository"),
      encoding: "utf8",
    }).trim();
  [
    ["init", "-q"],
    ["add", "."],
    ["commit", "-qm", "one"],
  ].forEach((args) => git(...args));
  const bootstrap = `echo building; sh ${home.path("step")} && mv server.mjs ready.mjs`;
  writeCatalog(home, {
    built: {
      install: {
        type: "git",
        url: home.path("repository"),
        ref: git("rev-parse", "HEAD"),
        bootstrap: [bootstrap],
      },
      transport: { type: "stdio", command: "node", args: ["${INSTALL_DIR}/ready.mjs"] },
    },
  });
  const installs = () => readdirSync(home.path(".hermes/mcp-installs"));
  const install = ["mcp", "install", "built"];

  home.write("step", "echo it broke >&2; exit 4");
  const failed = await hermes(home, install);
  assert.ok(
    failed.stderr.indexOf(`Installs  ${bootstrap}`) < failed.stderr.indexOf("$ git clone") &&
      failed.stderr.includes(`Installs  ${bootstrap}`),
  );
  assert.match(failed.stderr, /failed with code 4[^]*it broke/);
  assert.deepEqual([failed.code, installs(), config(home)], [1, [], ""]);

  home.write("step", "sleep 600");
  const killed = startHermes(home, install);
  await until("its progress shows", () => killed.stderr.includes("  building"));
  await hermes(home, ["mcp", "list"]);
  assert.equal(installs().length, 2, "another process leaves an install that is under way alone");
  killed.child.kill("SIGKILL");
  await until("the command has ended too", () => processesWith(home.path("step")).length === 0);
  await hermes(home, ["mcp", "list"]);
  assert.deepEqual(installs(), []);

  home.write("step", "true");
  assert.match((await hermes(home, install)).stdout, /Tools on: 7/);
  const [first] = installs();
  assert.match((await hermes(home, install)).stdout, /Tools on: 7/);
  assert.ok(installs().length === 1 && installs()[0] !== first);
  assert.equal((await hermes(home, ["mcp", "call", "built", "echo", "{}"])).stdout, "{}\n");

  const confine = ["config", "set", "mcp_servers.built.sandbox.read", scriptedServerPath];
  assert.equal((await hermes(home, confine)).code, 0);
  assert.equal((await hermes(home, ["mcp", "call", "built", "echo", "{}"])).stdout, "{}\n");
  assert.match((await hermes(home, install)).stderr, /building[^]*step: No such file/);
  await hermes(home, ["mcp", "remove", "built"]);
  assert.deepEqual(installs(), []);
});
