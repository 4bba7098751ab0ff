// What many servers add to the start of a chat, and what many tools add to its memory.
import { readFileSync } from "node:fs";

import { start } from "../tests/support/command.mjs";
import { publishedServer, scriptedServer, serversConfig } from "../tests/support/programs.mjs";
import { callReply, startModel, toolResults } from "../tests/support/scripted-model.mjs";
import { until } from "../tests/support/waiting.mjs";
import { benchHome, interleave, median, release } from "./support.mjs";
import { timed } from "./timing.mjs";
import { FIRST, LATER, publishedServers } from "./tool-search/servers.mjs";

const START_RUNS = 7;
const MEMORY_RUNS = 3;
const TOOLS = 5000;

/** The thirteen of the tool search, the reference server, and the file server for another folder. */
const fifteenServers = (home) => ({
  ...publishedServers({ ...FIRST, ...LATER }),
  everything: { command: "node", args: [publishedServer("everything")] },
  documents: { command: "node", args: [publishedServer("filesystem"), home.path(".hermes")] },
});

export async function measureRememberedStart() {
  let askedAt;
  const model = await startModel(() => {
    askedAt = performance.timeOrigin + performance.now();
    return { text: "Hello." };
  });
  const homes = [benchHome(), benchHome()];
  const side = (home, servers) => {
    home.config(model.config + serversConfig(servers));
    return async () => {
      model.requests.length = 0;
      const { launchedAt, wall } = await timed(home, [release("hermes"), "chat", "-q", "hi"]);
      const tools = JSON.stringify(model.requests[0].tools);
      const missing = Object.keys(servers).find((name) => !tools.includes(`${name} (`));
      if (missing || model.requests.length !== 1) {
        throw new Error(`${model.requests.length} requests; not offered: ${missing ?? "none"}.`);
      }
      return { toRequest: askedAt - launchedAt, wall };
    };
  };
  try {
    const { many, none } = await interleave(START_RUNS, {
      many: side(homes[0], fifteenServers(homes[0])),
      none: side(homes[1], {}),
    });
    const row = (work, field, maxRatio) => {
      const [ours, theirs] = [many, none].map((runs) => median(runs.map((run) => run[field])));
      return { work, baseline: "With no server", unit: "ms", ours, theirs, maxRatio };
    };
    return [
      row(
        "`chat -q hi` with 15 servers that have run before: to its first request",
        "toRequest",
        2,
      ),
      row("The same: to its end, when every list has been checked", "wall"),
    ];
  } finally {
    model.close();
    await Promise.all(homes.map((home) => home.close()));
  }
}

/** The tools of the published servers, as they list them. */
async function publishedTools(home) {
  const tools = [];
  for (const { command, args, env } of Object.values(publishedServers({ ...FIRST, ...LATER }))) {
    const server = start(home, command, args, env);
    const send = (message) =>
      server.child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
    const answer = (id) =>
      until(`${args[2]} answers`, () => {
        const lines = server.stdout.split("\n").slice(0, -1);
        const messages = lines.filter((it) => it.startsWith("{")).map((it) => JSON.parse(it));
        return messages.find((it) => it.id === id)?.result;
      });
    const clientInfo = { name: "bench", version: "1" };
    const params = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo };
    send({ id: 1, method: "initialize", params });
    await answer(1);
    send({ method: "notifications/initialized" });
    send({ id: 2, method: "tools/list" });
    tools.push(...(await answer(2)).tools);
    server.child.kill();
    await server.ended;
  }
  return tools;
}

export async function measureToolMemory() {
  const source = benchHome();
  const homes = [source];
  let replies;
  let program;
  let peak;
  const model = await startModel(() => {
    // Other tools would report the largest of all processes, which is a server.
    peak = /VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${program.child.pid}/status`, "utf8"))[1];
    return replies.shift() ?? { text: "Done." };
  });
  try {
    const real = await publishedTools(source);
    const all = Array.from({ length: TOOLS }, (_, number) => {
      const tool = real[number % real.length];
      return { ...tool, name: `t${number}_${tool.name}`.slice(0, 50), execution: undefined };
    });
    const side = (count, calls) => {
      const home = benchHome();
      homes.push(home);
      const server = (_, number) => {
        const own = all.slice((number * TOOLS) / count, ((number + 1) * TOOLS) / count);
        const toolsIn = home.write(`tools${number}.json`, JSON.stringify(own));
        return [`s${number}`, scriptedServer({ toolsIn })];
      };
      const servers = Object.fromEntries(Array.from({ length: count }, server));
      home.config(model.config + serversConfig(servers));
      return async () => {
        replies = [...calls];
        program = start(home, release("hermes"), ["chat", "-q", "hi", "--no-stdin"]);
        const { code, stderr } = await program.ended;
        const last = toolResults(model.requests.at(-1)).at(-1);
        if (code !== 0 || (count > 0 && last !== `called ${all[0].name}`)) throw new Error(stderr);
        return peak / 1024;
      };
    };
    const call = callReply("tool_call", { name: `mcp__s0__${all[0].name}`, arguments: {} });
    const search = callReply("tool_search", { query: "create an issue" });
    const runs = await interleave(MEMORY_RUNS, {
      none: side(0, []),
      ten: side(10, [call]),
      one: side(1, [call]),
      searched: side(10, [search, call]),
    });
    const row = (work, name) => ({
      work: `Peak memory with 5,000 tools: ${work}`,
      baseline: "With none",
      unit: "MiB",
      ours: median(runs[name]),
      theirs: median(runs.none),
      maxRatio: 2.5,
    });
    return [
      row("a call, on ten servers", "ten"),
      row("a call, on one server", "one"),
      row("a search and a call, on ten servers", "searched"),
    ];
  } finally {
    model.close();
    await Promise.all(homes.map((home) => home.close()));
  }
}
