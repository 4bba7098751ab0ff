import assert from "node:assert/strict";
import { appendFileSync, existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { homeWith, start } from "../../support/command.mjs";
import { until } from "../../support/waiting.mjs";
import { installInto, runSilently } from "./installer.mjs";

test("it installs, replaces a running command, and goes without the user's chats", async (t) => {
  const { home, model } = await homeWith(t, () => ({ text: "Answered." }));
  const folder = home.path("Programs/Hermes 日本");
  const command = join(folder, "hermes.exe");

  installInto(folder);
  const files = readdirSync(folder);
  const { size } = statSync(command);
  // So that the older program can be told from the newer.
  appendFileSync(command, "older");
  const chat = start(home, command, ["chat", "--lines"]);
  chat.child.stdin.write("before\n");
  await until("the chat runs", () => model.requests.length === 1);

  installInto(folder);
  assert.equal(statSync(command).size, size);
  chat.child.stdin.end("after\n");
  assert.equal((await chat.ended).code, 0);
  assert.equal(model.requests.length, 2);
  const found = await start(home, command, ["sessions", "search", "after"]).ended;
  assert.match(found.stdout, /after/);

  installInto(folder);
  assert.deepEqual(readdirSync(folder), files);

  runSilently(join(folder, "uninstall.exe"));
  await until("its folder is gone", () => !existsSync(folder));
  assert.ok(existsSync(home.path(".hermes/state.db")));
});
