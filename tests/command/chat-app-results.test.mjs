import assert from "node:assert/strict";
import { test } from "node:test";

import { homeWithApp } from "../support/chat-apps.mjs";
import { startGateway } from "../support/gateway.mjs";
import { calling } from "../support/json-model.mjs";
import { startTelegram } from "../support/telegram.mjs";

test("a chat app words the results of commands as a terminal does", async (t) => {
  const telegram = await startTelegram(t);
  const { home } = await homeWithApp(t, telegram);
  await startGateway(home);
  const exchange = (text, pattern) => telegram.write(text) && telegram.sees(pattern);
  const answer = async (text, pattern) => (await exchange(text, pattern)).words;

  await exchange("one", /^Heard one/);
  assert.equal(await answer("/title <b>*x*", /called/), 'This chat is called "<b>*x*".');
  assert.equal(await answer("/history", /^You/), "You: one\nHermes: Heard one");
  assert.equal(await answer("/held", /waits/), "No change waits for your yes.");
  assert.equal(await answer("/undo", /^Took/), "Took back 1 exchange.");
  await exchange(calling("write_file", { path: "a.txt", content: "a\n" }), /^1 file changed/);
  assert.equal(
    await answer("/undo", /still there/),
    "Took back 1 exchange. The changes to 1 file are still there (a.txt). /rollback takes them back too.",
  );
});
