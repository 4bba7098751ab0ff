// Has the built `hermes` write tests/fixtures/homes/VERSION, which every later release must open.
import assert from "node:assert/strict";
import { cpSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

import { hermes, json, startHermes } from "../tests/support/command.mjs";
import { endedRuns, startGateway } from "../tests/support/gateway.mjs";
import { reportsOf } from "../tests/support/home-reports.mjs";
import { NO_KEYRING } from "../tests/support/keyring.mjs";
import { startOAuthServer } from "../tests/support/oauth-server.mjs";
import { calling, followsJson } from "../tests/support/json-model.mjs";
import { hermesProgram, repository, scriptedServerPath } from "../tests/support/programs.mjs";
import { startModel } from "../tests/support/scripted-model.mjs";
import { until } from "../tests/support/waiting.mjs";
import { fail, outputOf, run } from "./run.mjs";

// Paths and ports are saved, so it runs where they say nothing of this machine. The ports are below
// those that a system hands out, which lets a test listen on them again.
const ROOT = "/srv/example";
const ENTER = `mount -t tmpfs none /srv && ip link set lo up &&
  echo 18400 18999 > /proc/sys/net/ipv4/ip_local_port_range && exec "$@" inside`;

const version = outputOf(hermesProgram, ["--version"]).trim().split(" ").at(-1);
const target = join(repository, "tests", "fixtures", "homes", version);
if (existsSync(target)) fail(`${target} exists. A release's home is never written again.`);
if (process.argv[2] !== "inside") {
  run("unshare", ["-rmn", "sh", "-c", ENTER, "sh", ...process.argv]);
  process.exit();
}

const env = { PATH: process.env.PATH, HOME: ROOT, TZ: "UTC", ...NO_KEYRING };
const lastActions = [];
process.on("exit", () => lastActions.forEach((action) => action()));
const home = { root: ROOT, env, after: (action) => lastActions.push(action) };
function write(name, content) {
  mkdirSync(dirname(join(ROOT, name)), { recursive: true });
  writeFileSync(join(ROOT, name), content);
}
async function command(args, ...lines) {
  const { code, stderr } = await hermes(home, args, { input: lines.join("\n") });
  assert.equal(code, 0, stderr);
}
const chat = (...lines) => command(["--yolo", "chat", "--lines"], ...lines);
const set = (key, value) => command(["config", "set", key, value]);

const model = await startModel((request) =>
  Array.isArray(request.messages.at(-1).content) ? { text: "An icon." } : followsJson(request),
);
const service = await startOAuthServer({ lifetime: 100 * 365 * 86_400 });
const picture = readFileSync(join(repository, "icons", "32x32.png"));
write("server.mjs", readFileSync(scriptedServerPath));
const tools = ["echo", "fail", "inspect", "reply"].map((name) => ({
  name,
  description: `The ${name} tool.`,
  inputSchema: { type: "object" },
  annotations: { readOnlyHint: true },
}));
write("tools.json", JSON.stringify(tools));
write("icon.png", picture);
write(".hermes/config.yaml", `# Made-up settings.\n${model.config}`);
write(".claude/skills/haiku/SKILL.md", "---\ndescription: Use for a haiku.\n---\nCount to 17.\n");
write(".claude/CLAUDE.md", "Answer briefly.\n");
await command(["import-agent", "claude-code", "--yes"]);
await set("agent.image_input_mode", "native");

const key = "NOTES_API_KEY=made-up-key-0123456789";
const server = ["node", "server.mjs", '{"toolsIn": "tools.json"}'];
await command(["mcp", "add", "notes", "--env", key, "--", ...server]);
await set("mcp_servers.notes.tool_costs.echo", "2.5");
await set("mcp_servers.notes.spend_limit", "10");
await command(["mcp", "trust", "notes", "--pin"]);
await command(["mcp", "add", "account", "--url", service.url]);
const login = startHermes(home, ["mcp", "login", "account"]);
await fetch(await until("it shows a link", () => /http\S*code_challenge\S*/.exec(login.stderr)));
assert.equal((await login.ended).code, 0);
await command(["mcp", "disable", "account"]);

const image = { type: "image", mimeType: "image/png", data: picture.toString("base64") };
await chat(
  calling("mcp__notes__echo", { word: "paid" }),
  calling("mcp__notes__fail"),
  calling("memory", { action: "add", target: "memory", content: "Uses pnpm." }),
  calling("memory", { action: "add", target: "user", content: "Lives in 東京." }),
  calling("todo", { todos: [{ id: "1", content: "Water the plants", status: "pending" }] }),
  "/title Tools",
  "/branch Branch",
  "Only in the branch",
);
await chat(
  "/attach icon.png",
  "What is this?",
  calling("mcp__notes__reply", { result: JSON.stringify({ content: [image] }) }),
  "/title Pictures",
);
const steps = Array.from({ length: 14 }, (_, step) => `Step ${step} of the 部署 plan`);
await chat(...steps, "/compress", "Taken back", "/undo", "After the summary", "/title Long");
await command(["sessions", "pin", "Long"]);

write("project/plan.txt", "first plan\n");
await set("model_prices.scripted", "{input: 1, output: 2}");
await chat(
  calling("patch", { path: "project/plan.txt", old_string: "first", new_string: "second" }),
  calling("run_script", { code: "return tools.mcp__notes__fail().catch(String)" }),
  "/title Edits",
);
await command([
  "chat",
  "-q",
  calling("memory", { action: "add", target: "memory", content: "Held." }),
]);
await command(["sessions", "rename", (await json(home, "sessions", "list"))[1].id, "Held"]);

await command(["cron", "create", "0 9 1 1 *", "Greet the new year", "--name", "Yearly"]);
await command(["cron", "run", "Yearly"]);
const gateway = await startGateway(home);
await endedRuns(home, 1);
await command(["gateway", "stop"]);
await gateway.ended;
await command(["cron", "pause", "Yearly"]);

const { port } = new URL(service.url);
const expected = {
  port: Number(port),
  tokens: service.seen.secrets,
  tools,
  ...(await reportsOf(home)),
};
cpSync(join(ROOT, ".hermes"), join(target, "home"), { recursive: true });
writeFileSync(join(target, "expected.json"), `${JSON.stringify(expected)}\n`);
model.close();
service.close();
