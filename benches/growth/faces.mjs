// The TUI, the gateway, `hermes mcp serve` and ACP. A name gives the larger input.
import assert from "node:assert/strict";

import { post, webhookConfig } from "../../tests/support/gateway.mjs";
import { lastSaid } from "../../tests/support/scripted-model.mjs";
import { until } from "../../tests/support/waiting.mjs";
import { DONE } from "../stage.mjs";
import { opened, quit } from "../streaming.mjs";
import { linesUpTo, log, pieces, prose, words } from "../texts.mjs";
import { imported, longChat, printing } from "./chats.mjs";

const longReply = (stage, scale) => {
  stage.script = () => ({ text: [...pieces(prose(20_000 * scale)), DONE] });
};

async function inTui(stage, flags, keys) {
  const running = stage.launch(["--tui", ...flags], { inTerminal: true });
  await opened(running);
  running.type(keys);
  await running.sees(DONE);
  return quit(running);
}

/** The cost of a gateway, from its start until the model has had `requests`. */
async function inGateway(stage, requests, work) {
  let count = 0;
  stage.script = () => (count += 1) && { text: DONE };
  const gateway = stage.launch(["gateway", "run"]);
  const url = await until("it listens", () => /webhook: (http\S+)\n/.exec(gateway.stderr)?.[1]);
  try {
    await work(`${url}/webhooks/route`);
    await until("the runs are done", () => count >= requests);
  } finally {
    await stage.run(["gateway", "stop"]);
  }
  return gateway.cost();
}

const withRoute = (stage, prompt = "Look at {text}") =>
  stage.configure(webhookConfig({ route: { prompt, daily_runs: 10_000 } }, { rate_limit: 10_000 }));

const delivering = (stage, count, body) => () =>
  inGateway(stage, count, async (url) => {
    for (let n = 0; n < count; n += 1) assert.equal(await post(url, JSON.stringify(body)), 202);
  });

const COPIES = "WITH RECURSIVE n (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM n WHERE n < ?1)";

/** Copies of a job that the command has made. */
async function withJobs(stage, count) {
  withRoute(stage);
  await stage.run(["cron", "create", "every day at 8:30", "Sum up the news"]);
  const copy = `${COPIES} INSERT INTO jobs SELECT id || n, json_set(body, '$.id', id || n) FROM jobs, n`;
  await stage.sql(".hermes/state.db", `db.execute("${copy}", [int(sys.argv[2])])`, count);
}

/** Copies of a run that has ended. */
async function withRuns(stage, count) {
  withRoute(stage);
  await delivering(stage, 1, { text: "one" })();
  const copy = `${COPIES} INSERT INTO runs (origin, key, title, deliver, state, queued_at, started_at, ended_at)
    SELECT origin, n, title, deliver, json_object('kind', 'done'), queued_at - 1e8, queued_at - 1e8, queued_at - 1e8 FROM runs, n`;
  await stage.sql(".hermes/state.db", `db.execute("""${copy}""", [int(sys.argv[2])])`, count);
}

const SERVE = [
  ["mcp", "serve"],
  { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "bench", version: "1" } },
];
const serving = (stage, name, args) => async () => {
  const client = await stage.connect(...SERVE);
  await client.request("tools/call", { name, arguments: args });
  return client.close();
};

const editing = (stage, text, saved) => async () => {
  const editor = await stage.connect(["acp"], { protocolVersion: 1, clientCapabilities: {} });
  const where = { cwd: stage.home.root, mcpServers: [] };
  if (saved) await editor.request("session/load", { sessionId: saved, ...where });
  const sessionId = saved ?? (await editor.request("session/new", where)).sessionId;
  const ended = await editor.request("session/prompt", {
    sessionId,
    prompt: [{ type: "text", text }],
  });
  assert.equal(ended.stopReason, "end_turn");
  return editor.close();
};

export const FACES = {
  "TUI: resuming a chat of 10,000 messages": async (stage, scale) => {
    const id = await longChat(stage, scale);
    return () => inTui(stage, ["-r", id], "go\r");
  },
  "TUI: pasting 500 kB": (stage, scale) => async () => {
    const cost = await inTui(stage, [], `\x1b[200~${log(50_000 * scale)}\x1b[201~\r`);
    assert.ok(lastSaid(stage.last).length >= 49_000 * scale);
    return cost;
  },
  "TUI: 300 calls in one reply": (stage, scale) => {
    const path = stage.home.write("small.txt", log(200));
    stage.calls(Array(30 * scale).fill({ name: "read_file", arguments: { path } }));
    return () => inTui(stage, [], "go\r");
  },
  "Gateway: 200 webhooks": (stage, scale) => {
    withRoute(stage);
    return delivering(stage, 20 * scale, { text: "a push" });
  },
  "Gateway: a webhook of 900 kB": (stage, scale) => {
    withRoute(stage, "Look at {__raw__}");
    const text = linesUpTo(90_000 * scale, (n) => `${words(n, 8)}\n`);
    return delivering(stage, 1, text.split("\n").slice(0, -1));
  },
  "Gateway: 10 webhooks beside 2,000 jobs": async (stage, scale) => {
    await withJobs(stage, 200 * scale);
    return delivering(stage, 10, { text: "a push" });
  },
  "Gateway: 10 webhooks after 20,000 runs": async (stage, scale) => {
    await withRuns(stage, 2000 * scale);
    return delivering(stage, 10, { text: "a push" });
  },
  "Gateway: listing 2,000 jobs": async (stage, scale) => {
    await withJobs(stage, 200 * scale);
    return printing(stage, ["cron", "list"], "Sum up");
  },
  "Gateway: listing 10,000 runs": async (stage, scale) => {
    await withRuns(stage, 1000 * scale);
    return printing(stage, ["gateway", "runs", "--limit", "10000"], "route");
  },
  "MCP server: `ask` with a reply of 200 kB": (stage, scale) => {
    longReply(stage, scale);
    return serving(stage, "ask", { prompt: "go" });
  },
  "MCP server: reading a chat of 10,000 messages": async (stage, scale) =>
    serving(stage, "messages_read", { session_key: await longChat(stage, scale), limit: 200 }),
  "MCP server: listing among 500 chats": async (stage, scale) => {
    await imported(stage, 50 * scale, 2);
    return serving(stage, "conversations_list", { limit: 200 });
  },
  "ACP: a reply of 200 kB": (stage, scale) => {
    longReply(stage, scale);
    return editing(stage, "go");
  },
  "ACP: a prompt of 900 kB": (stage, scale) => editing(stage, log(90_000 * scale)),
  "ACP: loading a chat of 10,000 messages": async (stage, scale) =>
    editing(stage, "go", await longChat(stage, scale)),
};
