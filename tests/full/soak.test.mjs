// One piped chat, and so one engine, among servers that misbehave.
import assert from "node:assert/strict";
import { renameSync } from "node:fs";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

import { resourcesOf, processesOf } from "../support/processes.mjs";
import { homeWith, start, startHermes } from "../support/command.mjs";
import { scriptedServerPath, serversConfig } from "../support/programs.mjs";
import { toolResults } from "../support/scripted-model.mjs";
import { until } from "../support/waiting.mjs";

const ROUNDS = 50;
const RELOADS_PER_ROUND = 10;
/** By then SQLite's cache of 2 MB is full. */
const WARM_ROUND = 20;
/** The allocator keeps what it has once needed, which varies a little. */
const MEMORY_SLACK_KIB = 1024;
/** The runtime ends a spare thread after 10 seconds, and the remote server an idle socket after 5. */
const REST_MS = 12_000;

const ANSWERED = /^\{"round":\d+\}$/;
/** The 200 calls of a round: the tool, how often, and its result. */
const CALLS = [
  ["steady__echo", 100, ANSWERED],
  ["changing__echo", 40, ANSWERED],
  ["remote__echo", 29, ANSWERED],
  ["stuck__hang", 20, /^No answer came/],
  ["noisy__flood", 10, ANSWERED],
  ["frail__crash", 1, /^The call failed: the server (exited|closed)/],
].flatMap(([tool, times, result]) => Array(times).fill({ name: `mcp__${tool}`, result }));

const unruly = (keys) => ({
  command: "node",
  args: [fileURLToPath(new URL("soak/unruly-server.mjs", import.meta.url))],
  ...keys,
});

/** Those with the edition in their entry start afresh at each reload, as do those that have failed. */
const serversFor = (edition, url) => ({
  steady: unruly(),
  stuck: unruly({ timeout: 0.02 }),
  changing: unruly({ env: { ROUND: edition } }),
  remote: { url, headers: { "X-Round": edition } },
  noisy: unruly(),
  frail: unruly(),
  mute: { command: "sleep", args: [3600 + edition], connect_timeout: 0.01 },
  dead: { command: "sh", args: ["-c", "echo no luck >&2; exit 1"] },
  [`passing${edition}`]: { command: "no-such-program" },
});

test("10,000 calls and 500 reloads leave the engine no larger", async (t) => {
  const results = [];
  const { home, model } = await homeWith(t, (request) => {
    const { role, content } = request.messages.at(-1);
    if (role === "tool") results.push(...toolResults(request));
    if (role === "tool" || content === "rest") return { text: "Done." };
    return { calls: CALLS.map(({ name }) => ({ name, arguments: { round: Number(content) } })) };
  });
  const remote = start(home, "node", [scriptedServerPath, JSON.stringify({ http: true })]);
  const url = `http://127.0.0.1:${await until("it listens", () => remote.stdout.trim())}/mcp`;
  let edition = 0;
  function edit() {
    const text = model.config + serversConfig(serversFor(edition++, url));
    renameSync(home.write(".hermes/next", text), home.path(".hermes/config.yaml"));
  }
  edit();

  const engine = startHermes(home, ["--yolo", "chat", "--lines"]);
  async function send(lines, answer) {
    engine.stdout = engine.stderr = "";
    engine.child.stdin.write(`${lines}\n`);
    await until(`it says ${answer}`, () => {
      assert.equal(engine.child.exitCode, null, engine.stderr);
      return (engine.stdout + engine.stderr).includes(answer);
    });
  }

  const readings = [];
  for (let round = 1; round <= ROUNDS; round += 1) {
    for (let reload = 0; reload < RELOADS_PER_ROUND; reload += 1) {
      edit();
      await send("/reload-mcp", "Not connected:");
    }
    await send(`/new\n${round}`, "Done.");
    if (round !== WARM_ROUND && round !== ROUNDS) continue;
    await send("/reload-mcp\n/new\nrest", "Done.");
    await sleep(REST_MS);
    readings.push({ ...resourcesOf(engine.child.pid), processes: processesOf(home).length });
    t.diagnostic(`after ${results.length} calls: ${JSON.stringify(readings.at(-1))}`);
  }
  engine.child.stdin.end();
  assert.equal((await engine.ended).code, 0);

  assert.equal(results.length, 10_000);
  const odd = results.filter((text, index) => !CALLS[index % CALLS.length].result.test(text));
  assert.deepEqual(odd, []);
  const [warm, last] = readings;
  for (const what of ["descriptors", "threads", "children", "processes"]) {
    assert.ok(last[what] <= warm[what], `${what} grew from ${warm[what]} to ${last[what]}`);
  }
  const growth = last.memoryKib - warm.memoryKib;
  assert.ok(growth <= MEMORY_SLACK_KIB, `memory grew by ${growth} KiB`);
  await until("only the remote server is left", () => processesOf(home).length === 1);
});

test("a server that keeps asking and never reads does not fill the engine's memory", async (t) => {
  const memory = [];
  const script = (_, index) => {
    memory.push(resourcesOf(engine.child.pid).memoryKib);
    return index === 0 ? { calls: [{ name: "mcp__deaf__nag" }] } : { text: "Done." };
  };
  const { home, model } = await homeWith(t, script, () => ({ deaf: unruly() }));
  const engine = startHermes(home, ["--yolo", "chat", "-q", "go"]);
  assert.equal((await engine.ended).code, 0);
  assert.deepEqual(toolResults(model.requests[1]), ["{}"]);
  t.diagnostic(`${memory.join(" KiB, then ")} KiB`);
  assert.ok(memory[1] - memory[0] < 12 * 1024);
});
