import { json } from "./command.mjs";
import { runs } from "./gateway.mjs";

/** What the command tells of a home, as far as that does not depend on the day or the place. */
export async function reportsOf(home) {
  const chats = await json(home, "sessions", "list");
  const transcripts = [];
  for (const { id } of chats) transcripts.push(await json(home, "sessions", "export", id));
  return {
    chats,
    transcripts,
    jobs: await json(home, "cron", "list"),
    runs: await runs(home),
    servers: await json(home, "mcp", "list"),
  };
}
