// A message that a chat app has handed over is answered, whenever the gateway is killed.
import assert from "node:assert/strict";
import { describe, test } from "node:test";

import { homeWithApp } from "../support/chat-apps.mjs";
import { homeWith, succeed } from "../support/command.mjs";
import { checkedMessages, runSql } from "../support/database.mjs";
import { startGateway } from "../support/gateway.mjs";
import { calling } from "../support/json-model.mjs";
import { lastSaid } from "../support/scripted-model.mjs";
import { startSlack } from "../support/slack.mjs";
import { startTelegram } from "../support/telegram.mjs";
import { until } from "../support/waiting.mjs";

const NEVER = new Promise(() => {});
const wordsIn = (app) => app.sent.map((it) => it.words);
const heard = (request) => ({ text: `Heard ${lastSaid(request)}` });
const silentAtFirst = (request, index) => (index === 0 ? NEVER : heard(request));

async function kill(gateway) {
  gateway.child.kill("SIGKILL");
  await gateway.ended;
}

async function setUp(t, app, script) {
  const { home, model } = await homeWith(t, script);
  home.config(model.config + app.config);
  home.write(".hermes/.env", app.env);
  return { home, model, gateway: await startGateway(home) };
}

describe("the next gateway", { concurrency: 3 }, () => {
  for (const [name, startApp] of Object.entries({ Telegram: startTelegram, Slack: startSlack })) {
    test(`answers the running and the queued messages of ${name}, each once`, async (t) => {
      const app = await startApp(t);
      const { home, model, gateway } = await setUp(t, app, silentAtFirst);
      await app.write("one");
      await until("the model is asked", () => model.requests.length === 1);
      for (const text of ["two", "three"]) {
        await app.write(text);
        await app.sees(/^Queued/);
      }
      await kill(gateway);
      const second = await startGateway(home);
      await app.sees(/^Heard three$/);
      await app.write("/stop");
      await app.sees(/Nothing is running|Stopped/);
      await kill(second);
      await startGateway(home);
      await app.write("four");
      await app.sees(/^Heard four$/);
      assert.deepEqual(
        wordsIn(app).filter((it) => it.startsWith("Heard")),
        ["Heard one", "Heard two", "Heard three", "Heard four"],
      );
      const saved = await checkedMessages(home);
      assert.equal(saved.filter((it) => it.role === "user").length, 4);
    });
  }

  test("sends the rest of an answer, and then a message that waited behind it", async (t) => {
    const parts = ["a".repeat(4000), "b".repeat(4000)];
    let isStuck = true;
    const intercept = (_, { text }) => isStuck && text === parts[1] && NEVER;
    const telegram = await startTelegram(t, { intercept });
    const script = (request, index) =>
      index === 0 ? { text: parts.join("\n\n") } : heard(request);
    const { home, model, gateway } = await setUp(t, telegram, script);
    telegram.write("one");
    await until("the second part is on its way", () => telegram.calls("sendMessage").length === 2);
    telegram.write("two");
    await until("it is confirmed", () => telegram.calls("getUpdates").at(-1).body.offset === 3);
    await kill(gateway);
    isStuck = false;
    await startGateway(home);
    await telegram.sees(/^Heard two$/);
    assert.deepEqual([wordsIn(telegram), model.requests.length], [[...parts, "Heard two"], 2]);
  });

  test("answers a message that was queued when it was stopped in good order", async (t) => {
    const telegram = await startTelegram(t);
    const { home, model, gateway } = await setUp(t, telegram, silentAtFirst);
    telegram.write("one");
    await until("the model is asked", () => model.requests.length === 1);
    telegram.write("two");
    await telegram.sees(/^Queued/);
    gateway.child.kill("SIGTERM");
    await gateway.ended;
    await startGateway(home);
    await telegram.sees(/^Heard .*two$/s);
    assert.deepEqual([telegram.sent.length, model.requests.length], [3, 2]);
  });

  test("repeats no call that was under way, and says so", async (t) => {
    const telegram = await startTelegram(t);
    const { home, serverCalls } = await homeWithApp(t, telegram);
    const gateway = await startGateway(home);
    telegram.write(calling("mcp__s__wait", { until: home.path("never") }));
    await until("the call runs", () => serverCalls().length === 1);
    await kill(gateway);
    await startGateway(home);
    await telegram.sees(/ended while it was handling “.*mcp__s__wait.*may have had effects/);
    assert.equal(serverCalls().length, 1);
  });

  test("posts nothing of what a person has asked in that chat meanwhile", async (t) => {
    const telegram = await startTelegram(t);
    const { home, model, gateway } = await setUp(t, telegram, silentAtFirst);
    telegram.write("one");
    await until("the model is asked", () => model.requests.length === 1);
    telegram.write("two");
    await telegram.sees(/^Queued/);
    await kill(gateway);
    const [{ session }] = await checkedMessages(home);
    await succeed(home, "chat", "--resume", session, "-q", "private");
    await startGateway(home);
    await telegram.sees(/^Heard two$/);
    assert.doesNotMatch(wordsIn(telegram).join(), /private/);
  });

  test("confirms no message that it could not save", async (t) => {
    const telegram = await startTelegram(t);
    const { home, gateway } = await setUp(t, telegram, heard);
    const fail = "BEGIN SELECT raise(ABORT, 'no room'); END";
    await runSql(home, `CREATE TRIGGER full BEFORE INSERT ON inbound_messages ${fail}`);
    telegram.write("one");
    await gateway.logs("no room");
    await runSql(home, "DROP TRIGGER full");
    await telegram.sees(/^Heard one$/);
  });
});
