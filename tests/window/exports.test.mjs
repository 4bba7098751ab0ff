import assert from "node:assert/strict";
import { existsSync } from "node:fs";

import { until } from "../support/waiting.mjs";
import { windowTest } from "./desktop.mjs";
import { openWithRenders } from "./renders.mjs";
import { saveDialog } from "./save-dialog.mjs";

const SAID = 'animate "狐", twice: animate';

windowTest("a chat is saved as JSON, and the spending as CSV", async (t, open) => {
  const { app, home } = await openWithRenders(t, open, { tool_costs: { animate: 2.5 } });
  const dialog = await saveDialog(t);
  await app.say(SAID);
  await app.transcript.shows("Turn 1 is over.");

  await app.press(/^More for animate/);
  await app.get("menuitem", "Export as JSON…").click();
  await dialog.saveAs(home.path("chat.json"));
  await until("it is saved", () => existsSync(home.path("chat.json")) && home.read("chat.json"));
  const { session, messages } = JSON.parse(home.read("chat.json"));
  assert.deepEqual(
    messages.map(
      ({ message }) => message.blocks?.[0].text ?? message.text ?? message.blocks[0].name,
    ),
    [SAID, "mcp__renders__animate", "called animate", "called animate", "Turn 1 is over."],
  );

  await app.sidebar.press("Budgets");
  await app.press("Export CSV");
  await dialog.cancel();
  await app.press("Export CSV");
  await app.get("alert").goes();
  await dialog.saveAs(home.path("spending.csv"));
  await app.get("status", /^The bookings were exported/).shows(home.path("spending.csv"));
  const row = `"renders","animate",2.5,"credits","${session.id}","animate ""狐"", twice: animate"`;
  assert.deepEqual(
    home
      .read("spending.csv")
      .replaceAll(/^"\d[^"]+",/gm, "")
      .split(/\r?\n/),
    ['\uFEFF"time","server","tool","amount","unit","chat_id","chat"', row, row, ""],
  );
});
