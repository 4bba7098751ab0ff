import { spawn } from "node:child_process";

import { freePort } from "./ports.mjs";
import { publishedServer } from "./programs.mjs";
import { until } from "./waiting.mjs";

/** A config entry for the published everything server, which runs until test `t` ends. */
export async function everythingServer(t, transport) {
  const args = [publishedServer("everything"), transport];
  if (transport === "stdio") return { command: "node", args };

  const port = await freePort();
  const server = spawn(process.execPath, args, { env: { PORT: port }, stdio: "ignore" });
  t.after(() => server.kill());
  const origin = `http://127.0.0.1:${port}`;
  await until("the server listens", () => fetch(origin).catch(() => false));
  return transport === "sse" ? { url: `${origin}/sse`, transport } : { url: `${origin}/mcp` };
}
