import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, openSync, statSync } from "node:fs";
import { test } from "node:test";

import { hermes } from "../support/command.mjs";
import { hermesProgram, scriptedServerPath } from "../support/programs.mjs";
import { scratch } from "../support/scratch.mjs";
import { startModel } from "../support/scripted-model.mjs";

async function ok(home, args, options) {
  const { code, stdout, stderr } = await hermes(home, args, options);
  assert.equal(code, 0, stderr);
  return stdout;
}

test("a server is added, tested, filtered, switched and removed, around the user's comments", async (t) => {
  const home = scratch(t);
  const original = "# mine\nunknown_key: kept  # too\n\nmcp_servers:\n  other:\n    command: x\n";
  home.config(original);
  const token = "tok-0123456789abcdef";
  const how = ["--env", `API_TOKEN=${token}`, "--command", "node", "--args", scriptedServerPath];
  await ok(home, ["mcp", "add", "s", ...how]);
  assert.ok(!home.read(".hermes/config.yaml").includes(token));
  assert.ok(home.read(".hermes/.env").includes(token));
  assert.equal(statSync(home.path(".hermes/.env")).mode & 0o777, 0o600);

  await ok(home, ["mcp", "configure", "s", "--include", "echo,pe*"]);
  const { tools } = JSON.parse(await ok(home, ["mcp", "test", "s", "--json"]));
  assert.deepEqual(
    tools.filter((it) => it.enabled).map((it) => it.name),
    ["echo", "peek"],
  );
  await ok(home, ["mcp", "configure", "s", "--all"]);
  assert.match(await ok(home, ["mcp", "test", "s"]), /scripted 1\.0\.0[^]*7 of 7 tools are on/);

  await ok(home, ["mcp", "disable", "s"]);
  assert.deepEqual(JSON.parse(await ok(home, ["mcp", "list", "--json"]))[1], {
    name: "s",
    enabled: false,
    transport: "stdio",
    target: `node ${scriptedServerPath}`,
    trust: "full",
    error: null,
    warnings: [],
  });
  await ok(home, ["mcp", "enable", "s"]);
  assert.match(await ok(home, ["mcp", "list"]), /^s +enabled +stdio +node /m);

  await ok(home, ["mcp", "remove", "s"]);
  assert.equal(home.read(".hermes/config.yaml"), original);
  assert.ok(!existsSync(home.path(".hermes/state.db")));
});

test("several commands edit at once, and every edit is in the file", async (t) => {
  const home = scratch(t);
  const names = ["a", "b", "c", "d", "e", "f"];
  await Promise.all(names.map((name) => ok(home, ["mcp", "add", name, "--", "server"])));
  const listed = JSON.parse(await ok(home, ["mcp", "list", "--json"]));
  assert.deepEqual(listed.map(({ name }) => name).sort(), names);
});

test("mistakes exit non-zero, name the cause and change nothing", async (t) => {
  const home = scratch(t);
  const config = "mcp_servers:\n  s:\n    command: no-such-program-here\n";
  home.config(config);
  for (const [args, cause] of [
    [["mcp", "test", "s"], /`no-such-program-here` was not found/],
    [["mcp", "add", "s", "--", "x"], /'s' exists already/],
    [["mcp", "add", "t", "--url", "example.com"], /http:\/\/ or https:\/\//],
    [["mcp", "add", "t"], /required arguments/],
    [["mcp", "enable", "t"], /no server named 't'/],
    [["mcp", "remove", "t"], /no server named 't'/],
    [["mcp", "configure", "s"], /--include, --exclude or --all/],
    [["config", "get", "no.such.key"], /`no\.such\.key` is not set/],
    [["config", "set", "agent.max_turns", "many"], /must be a whole number/],
    [["config", "set", "model.default"], /no value was given/],
    [["setup"], /--provider or --base-url/],
  ]) {
    const { code, stderr } = await hermes(home, args);
    assert.notEqual(code, 0, args.join(" "));
    assert.match(stderr, cause);
  }
  assert.equal(home.read(".hermes/config.yaml"), config);
});

test("a misspelled key gets a warning with the right spelling", async (t) => {
  const home = scratch(t);
  home.config("mcpServers: {}\nmcp_servers:\n  s:\n    comand: node\n");
  const { stderr } = await hermes(home, ["mcp", "list"]);
  assert.match(stderr, /did you mean `mcp_servers`[^]*did you mean `command`/);
});

test("setup from a script fills a profile of its own, with the key in .env", async (t) => {
  const home = scratch(t);
  const key = "sk-0123456789abcdef0123";
  const model = await startModel(({ model }) =>
    model === "scripted" ? { text: "Hello." } : { status: 404, error: "model not found" },
  );
  t.after(model.close);
  const setup = ["-p", "work", "setup", "--base-url", model.url, "--key-stdin", "--model"];
  assert.equal((await hermes(home, [...setup, "mistyped"], { input: key })).code, 1);
  assert.ok(!existsSync(home.path(".hermes/profiles/work/config.yaml")));

  await ok(home, [...setup, "scripted"], { input: `${key}\n` });
  assert.equal(await ok(home, ["chat", "-p", "work", "-q", "hi"]), "Hello.\n");
  assert.equal(model.authorizations.at(-1), `Bearer ${key}`);
  assert.ok(!home.read(".hermes/profiles/work/config.yaml").includes(key));
  assert.equal(await ok(home, ["-p", "work", "config", "get", "model.default"]), "scripted\n");
  assert.equal((await hermes(home, ["chat", "-q", "hi"])).code, 1);
});

test("output that cannot be written is a failure", (t) => {
  const stdio = ["ignore", openSync("/dev/full", "w"), "pipe"];
  const { status, stderr } = spawnSync(hermesProgram, ["mcp", "list", "--json"], {
    stdio,
    env: scratch(t).env,
  });
  assert.equal(status, 1);
  assert.match(String(stderr), /stdout could not be written/);
});

test("hermes links no GUI library", () => {
  const libraries = execFileSync("ldd", [hermesProgram], { encoding: "utf8" });
  assert.match(libraries, /libc\./);
  assert.doesNotMatch(libraries, /gtk|gdk|webkit|glib|X11|wayland/i);
});

test("a wrong word is answered with the right ones", async (t) => {
  const home = scratch(t);
  const run = (...args) => hermes(home, args);
  for (const key of [
    "agent.image_input_mode",
    "agent.reasoning_effort",
    "approvals.mode",
    "display.language",
    "display.theme",
    "display.tool_progress",
    "terminal.backend",
    "tools.tool_search.enabled",
  ]) {
    const [, words] = /\n +Give (.+)\./.exec((await run("config", "set", key, "blue")).stderr);
    for (const word of words.split(/, | or /)) {
      assert.equal((await run("config", "set", key, word)).code, 0, `${key}: ${word}`);
    }
  }
  const slip = await run("config", "set", "agent.disabled_toolsets", "[brwser, spotify, web]");
  assert.deepEqual(slip.stderr.match(/no toolset.*/g), [
    "no toolset named 'brwser'; did you mean 'browser'?",
  ]);
  const setup = async (provider) => (await run("setup", "--provider", provider, "-m", "x")).stderr;
  assert.match(await setup("antropic"), /one of: .*anthropic/);
  assert.match(await setup("anthropic"), /ANTHROPIC_API_KEY\n.*--key-stdin/);
});
