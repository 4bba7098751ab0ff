// An MCP server with a child of its own, whose tools answer, crash, hang or flood.
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

const FLOOD_LINES = 200;
const TOOLS = ["echo", "crash", "hang", "flood", "nag"].map((name) => ({
  name,
  inputSchema: { type: "object" },
}));

const line = (message) => `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`;
const text = (words) => ({ content: [{ type: "text", text: words }] });

let floods = 0;

function flood(progressToken) {
  const noise = `${"noise ".repeat(20)}\n`;
  const notices = [
    { method: "notifications/message", params: { level: "info", data: noise } },
    { method: "notifications/progress", params: { progressToken, progress: 1 } },
    // Each burst of these holds the next call up, until the list has been read again.
    ...((floods += 1) % 10 === 0 ? [{ method: "notifications/tools/list_changed" }] : []),
    { id: "never-asked", result: {} },
  ];
  process.stderr.write(noise.repeat(FLOOD_LINES));
  process.stdout.write((noise + notices.map(line).join("")).repeat(FLOOD_LINES / 5));
}

/** Asks for 20 MB of answers, and reads none of them. */
function nag() {
  process.stdin.pause();
  for (let count = 0; count < 10_000; count += 1) {
    process.stdout.write(line({ id: `${count} ${"x".repeat(2000)}`, method: "ping" }));
  }
}

function resultOf({ method, params }) {
  if (method === "initialize") {
    const serverInfo = { name: "unruly", version: "1.0.0" };
    return { protocolVersion: "2025-06-18", capabilities: { tools: {} }, serverInfo };
  }
  if (method === "tools/list") return { tools: TOOLS };
  if (params.name === "crash") process.exit(9);
  if (params.name === "hang") return undefined;
  if (params.name === "flood") flood(params._meta?.progressToken);
  if (params.name === "nag") nag();
  return text(JSON.stringify(params.arguments));
}

// A crash leaves it running, with the pipes open.
const child = spawn("sleep", ["3600"], { stdio: "inherit" });
createInterface({ input: process.stdin })
  .on("line", (json) => {
    const request = JSON.parse(json);
    const result = request.id !== undefined && resultOf(request);
    if (result) process.stdout.write(line({ id: request.id, result }));
  })
  .on("close", () => child.kill());
