// The files and links of docs/limits.md, at each limit and past it, under caps on memory and time.
import assert from "node:assert/strict";
import { existsSync, rmSync, symlinkSync, truncateSync } from "node:fs";
import { test } from "node:test";

import {
  capped,
  cappedInTerminal,
  KIB,
  MIB,
  pipeAt,
  refused,
  times,
  works,
} from "../support/capped.mjs";
import { homeWith } from "../support/command.mjs";
import { serversConfig } from "../support/programs.mjs";
import { scratch } from "../support/scratch.mjs";

const CONFIG = ".hermes/config.yaml";
const ENV = ".hermes/.env";
const HEAD = "agent: {max_turns: 7}\n";
const GET = ["config", "get", "agent.max_turns"];
const SET = ["config", "set", "agent.max_turns", "8"];

const nested = (depth, inner = "0") => "[".repeat(depth) + inner + "]".repeat(depth);
const zeros = (count) => `[${"0,".repeat(count)}]`;
const copies = (count) => `a: &a ${"x".repeat(MIB / 2 - 32)}\nb: [${"*a,".repeat(count)}]`;
const anchors = (count) =>
  `a: ${times(count, (n) => `&a${n} [`).join("")}${"x".repeat(MIB / 2)}${"]".repeat(count)}`;
const servers = (count) =>
  `mcp_servers:\n${times(count, (n) => `  s${n}: {command: x}\n`).join("")}`;

for (const [limit, within, past, message] of [
  ["size", "#".repeat(MIB - HEAD.length), "#".repeat(MIB - HEAD.length + 1), /limit of 1024 KiB/],
  ["nesting", `a: ${nested(63)}`, `a: ${nested(64)}`, /line 2.*nest past the limit of 64/],
  ["values", `a: ${zeros(99_993)}`, `a: ${zeros(99_994)}`, /pass the limit of 100000/],
  ["a key", `? ${"k".repeat(1024)}\n: 0`, `? ${"k".repeat(1025)}\n: 0`, /limit of 1024 characters/],
  ["aliases", copies(8), copies(9), /aliases expand past the limit of 4 MiB/],
  ["anchors", anchors(7), anchors(8), /anchored values add up past the limit of 4 MiB/],
  ["servers", servers(1000), servers(1001), /more than the limit of 1000 servers/],
  ["variables", `a: "${"${A}".repeat(64)}"`, `a: "${"${A}".repeat(65)}"`, /expand past .* 4 MiB/],
]) {
  test(`a config at the limit on ${limit} is read, and one past it is left as it is`, async (t) => {
    const home = scratch(t);
    home.write(ENV, `A=${"x".repeat(64 * KIB)}\n`);
    home.config(HEAD + within);
    assert.equal((await works(home, GET)).stdout, "7\n");
    home.config(HEAD + past);
    await refused(home, SET, message);
    assert.ok(home.read(CONFIG) === HEAD + past);
  });
}

test("a few lines that stand for gigabytes are refused before they are expanded", async (t) => {
  const home = scratch(t);
  home.write(ENV, `A=${"x".repeat(MIB / 2)}\n`);
  const doubling = times(60, (n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]\n`).join("");
  for (const [config, message] of [
    [`a0: &a0 x\n${doubling}`, /limit of 4 MiB/],
    [`a: ${nested(100_000)}`, /limit/],
    [anchors(60), /limit of 4 MiB/],
    [`mcp_servers: {s: {command: "${"${A}".repeat(100_000)}"}}`, /limit of 4 MiB/],
  ]) {
    home.config(config);
    await refused(home, GET, message);
  }
});

test("an edit that would take the config past a limit changes nothing", async (t) => {
  const home = scratch(t);
  for (const [config, args, message] of [
    ["#".repeat(MIB - 10), SET, /limit of 1024 KiB/],
    [servers(1000), ["mcp", "add", "more", "--", "x"], /limit of 1000 servers/],
  ]) {
    home.config(config);
    await refused(home, args, message);
    assert.ok(home.read(CONFIG) === config);
  }
});

test("long names, globs and secrets cost no more than their length", async (t) => {
  const home = scratch(t);
  const deep = `${times(60, () => `{${"k".repeat(1000)}: `).join("")}${zeros(20_000)}${"}".repeat(60)}`;
  const tokens = "sk-0123456789abcdefg ".repeat(5000);
  const include = [`*${"{".repeat(100_000)}a${"}".repeat(100_000)}`];
  const entry = { command: "x", args: [`-${"f".repeat(200 * KIB)}`, tokens], tools: { include } };
  home.config(`${HEAD}a: ${deep}\n${serversConfig({ s: entry })}`);
  home.write(ENV, `A_TOKEN=${times(20_000, (n) => `${n}"é/ &%`).join("")}\n`);
  assert.match((await works(home, ["mcp", "list"])).stdout, /^s +enabled/m);
});

test("a .env past its limit is a warning, and is not written over", async (t) => {
  const home = scratch(t);
  home.write(ENV, `A=b\n${"#".repeat(MIB - 4)}`);
  assert.equal((await works(home, ["config", "get", "A"])).stdout, "b\n");
  home.write(ENV, `A=b\n${"#".repeat(MIB - 3)}`);
  assert.match((await works(home, ["mcp", "list"])).stderr, /\.env is larger than .* 1024 KiB/);
  await refused(home, ["config", "set", "B", "c"], /limit of 1024 KiB/);
  assert.equal(home.read(ENV).length, MIB + 1);
});

test("wherever a file is read, a pipe, an endless device and a huge line are refused", async (t) => {
  const { home, model } = await homeWith(t, () => ({ text: "Done." }));
  const remote = { url: "https://127.0.0.1:1/mcp", ssl_verify: home.path("ca.pem") };
  const config = model.config + serversConfig({ remote });
  const chat = ["chat", "-q", "hi"];
  const env = { HERMES_OPTIONAL_MCPS: home.path("catalog") };
  for (const [name, args] of [
    [CONFIG, GET],
    [ENV, ["mcp", "list"]],
    [".hermes/active_profile", GET],
    [".hermes/SOUL.md", chat],
    ["catalog/demo/manifest.yaml", ["mcp", "catalog"]],
    [".cursor/mcp.json", ["import-agent", "cursor", "-y"]],
    [".claude.json", ["import-agent", "claude-code", "-y"]],
    [".codex/config.toml", ["import-agent", "codex", "-y"]],
    ["ca.pem", ["mcp", "test", "remote"]],
    ["notes.txt", [...chat, "--attach", "notes.txt"]],
  ]) {
    for (const [make, message] of [
      [pipeAt, /not a (regular )?file/],
      [(path) => symlinkSync("/dev/zero", path), /not a (regular )?file/],
      [() => truncateSync(home.write(name), 4096 * MIB), /larger than the limit of \d+ KiB/],
    ]) {
      home.config(name === "ca.pem" ? config : model.config);
      rmSync(home.write(name));
      make(home.path(name));
      const { stdout, stderr } = await capped(home, args, { env });
      assert.match(stdout + stderr, message, `${name}: ${stdout}${stderr}`);
      rmSync(home.path(name));
    }
  }
});

test("a pipe is no database to import, nor the log of one", async (t) => {
  const home = scratch(t);
  const from = (path) => ["import-agent", "hermes", "-y", "--from", path];
  await refused(home, from(pipeAt(home.path("a/state.db"))), /nothing was found/);
  pipeAt(home.path("b/state.db-wal"));
  await refused(home, from(home.write("b/state.db", "theirs")), /not a regular file/);
});

test("an import takes 200 servers, and 2 MiB of them from one file", async (t) => {
  const home = scratch(t);
  const state = (mcpServers) => home.write(".claude.json", JSON.stringify({ mcpServers }));
  const many = (count) => Object.fromEntries(times(count, (n) => [`s${n}`, { command: `x${n}` }]));
  const preview = ["import-agent", "claude-code", "--dry-run"];
  state(many(201));
  const { stdout, stderr } = await capped(home, preview);
  assert.match(stdout + stderr, /an import takes 200 servers/);
  assert.deepEqual([/\bs199\b/.test(stdout), /\bs200\b/.test(stdout)], [true, false]);
  state({ s: { command: "x", args: Array(4 * MIB).fill(0) } });
  await refused(home, preview, /more than the limit of 2 MiB/);
  assert.ok(!existsSync(home.path(CONFIG)));
});

test("a skill whose fields each spend the limit on aliases still loads", async (t) => {
  const { home, model } = await homeWith(t, () => ({ text: "Done." }));
  const bomb = `[&a0 x, ${times(14, (n) => `&a${n + 1} [*a${n}, *a${n}]`)}]`;
  const fields = times(1000, (n) => `f${n}: ${bomb}\nhooks: ${bomb}\n`).join("");
  home.write(".hermes/skills/s/SKILL.md", `---\ndescription: Folds towels\n${fields}---\nFold.`);
  await works(home, ["chat", "-q", "hi"]);
  assert.match(model.requests[0].messages[0].content, /Folds towels/);
});

test("a link's config may be 32 KiB, and name 32 variables", async (t) => {
  const home = scratch(t);
  const install = (json) => ["mcp", "install", `hermes://mcp/install?name=a&config=${btoa(json)}`];
  const entry = (...args) => JSON.stringify({ command: "x", args });
  const sized = (bytes) => entry().padEnd(bytes);
  const naming = (count) => entry(...times(count, (n) => `\${V${n}}`));
  for (const [json, message] of [
    [sized(32 * KIB), "Connect"],
    [sized(32 * KIB + 1), "larger than the limit of 32 KiB"],
    [naming(32), "Connect"],
    [naming(33), "more than 32 variables"],
    [`{"command": "x", "a": ${nested(10_000)}}`, "limit"],
  ]) {
    const terminal = cappedInTerminal(home, install(json));
    await terminal.sees(message);
    terminal.type("\x03");
    await terminal.ended;
  }
  assert.ok(!existsSync(home.path(CONFIG)));
});

test("a schedule may have 200 characters", async (t) => {
  const { home } = await homeWith(t, () => ({}));
  const create = (length) => ["cron", "create", "0 9 * * 1".padEnd(length), "Say hello"];
  await works(home, create(200));
  await refused(home, create(201), /schedule/);
  assert.equal(JSON.parse((await works(home, ["cron", "list", "--json"])).stdout).length, 1);
});
