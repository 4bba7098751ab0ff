import assert from "node:assert/strict";
import { test } from "node:test";

import { homeWithApp } from "../support/chat-apps.mjs";
import { calling } from "../support/json-model.mjs";
import { hermes, homeWith } from "../support/command.mjs";
import { inOrder, offeredTools, toolResults } from "../support/scripted-model.mjs";
import { startSlack } from "../support/slack.mjs";
import { badRequest, floodWait, startTelegram, TELEGRAM_TOKEN } from "../support/telegram.mjs";

const send = async (home, args) =>
  (await hermes(home, ["chat", "-q", calling("send_message", args)])).stdout;

test("send_message is offered only once a chat app is set up", async (t) => {
  const { home, model } = await homeWith(t, inOrder({ text: "Hi" }));
  await hermes(home, ["chat", "-q", "Hello"]);
  assert.ok(!offeredTools(model.requests[0]).includes("send_message"));
});

test("it reaches the configured chats and no others", async (t) => {
  const telegram = await startTelegram(t);
  const { home } = await homeWithApp(t, telegram, { env: "TELEGRAM_HOME_CHANNEL=-100\n" });
  assert.match(await send(home, { action: "list" }), /telegram:-100 \(home\), telegram:7 \(dm\)/);
  assert.match(await send(home, { target: "telegram", message: "**Up** a<b" }), /Sent to telegram/);
  assert.match(await send(home, { target: "telegram:9", message: "Hi" }), /not a chat that the/);
  assert.match(await send(home, { target: "slack:C1", message: "Hi" }), /Slack is not set up/);
  assert.match(await send(home, { target: "telegram:7", message: " " }), /message is empty/);
  assert.deepEqual(
    telegram.sent.map(({ chat, raw }) => [chat, raw]),
    [[-100, "<b>Up</b> a&lt;b"]],
  );
  assert.equal(telegram.calls("sendMessage")[0].body.link_preview_options.is_disabled, true);
});

test("once a chat holds private content, a place that the model chose asks", async (t) => {
  const telegram = await startTelegram(t);
  const call = (name, args) => ({ calls: [{ name, arguments: args }] });
  const sends = (target) => call("send_message", { target, message: "private" });
  const reads = call("read_file", { path: "diary.txt" });
  const script = inOrder(reads, sends("telegram:7"), sends("telegram"), { text: "Fin." });
  const { home, model } = await homeWith(t, script);
  home.config(model.config + telegram.config);
  home.write(".hermes/.env", `${telegram.env}TELEGRAM_HOME_CHANNEL=-100\n`);
  home.write("diary.txt", "private");
  await hermes(home, ["chat", "-q", "Share my diary"]);
  assert.match(toolResults(model.requests.at(-1))[1], /^Not run: this chat holds private content/);
  assert.deepEqual(
    telegram.sent.map(({ chat }) => chat),
    [-100],
  );
});

test("Telegram's rate limit is waited out, and refused styles cost no words", async (t) => {
  const refusals = [floodWait(1), { code: 502 }, badRequest("wrong HTTP URL")];
  const telegram = await startTelegram(t, { intercept: () => refusals.shift() });
  const { home } = await homeWithApp(t, telegram);
  await send(home, { target: "telegram:7", message: "See [this](http://a/)" });
  assert.deepEqual(
    telegram.sent.map((it) => it.raw),
    ["See this (http://a/)"],
  );
  const [first, second] = telegram.calls("sendMessage");
  assert.ok(second.at - first.at >= 1000);

  refusals.push(floodWait(3600), { code: 403, description: `Forbidden: ${TELEGRAM_TOKEN}` });
  assert.match(await send(home, { target: "telegram:7", message: "Hi" }), /pause of 3600 s/);
  assert.match(await send(home, { target: "telegram:7", message: "Hi" }), /Forbidden: •+/);
  assert.equal(telegram.sent.length, 1);
});

test("Slack gets text in which nothing is markup, after its rate limit", async (t) => {
  const refusals = [{ retryAfter: 1 }];
  const slack = await startSlack(t, { intercept: () => refusals.shift() });
  const { home } = await homeWithApp(t, slack);
  await send(home, { target: "slack:U7", message: "\\<!channel> 2\\*3\\* **now**" });
  const [{ chat, runs, body }] = slack.sent;
  assert.deepEqual(runs, [
    { type: "text", text: "<!channel> 2*3* " },
    { type: "text", text: "now", style: { bold: true } },
  ]);
  assert.deepEqual([chat, body.text], ["D7", "&lt;!channel&gt; 2*3* now"]);
  assert.deepEqual([body.unfurl_links, body.unfurl_media], ["false", "false"]);
  const [first, second] = slack.calls("chat.postMessage");
  assert.ok(second.at - first.at >= 1000);

  refusals.push({ error: "channel_not_found" }, { error: "token_revoked" });
  assert.match(await send(home, { target: "slack:U7", message: "Hi" }), /channel_not_found/);
  assert.match(await send(home, { target: "slack:U7", message: "Hi" }), /token in SLACK_BOT_TOKEN/);
});
