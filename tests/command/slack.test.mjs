import assert from "node:assert/strict";
import { describe, test } from "node:test";

import { drawing, homeWithApp } from "../support/chat-apps.mjs";
import { hermes } from "../support/command.mjs";
import { calling } from "../support/json-model.mjs";
import { startGateway } from "../support/gateway.mjs";
import { PIXEL } from "../support/png.mjs";
import { APP_TOKEN, startSlack } from "../support/slack.mjs";
import { until } from "../support/waiting.mjs";

async function setUp(t, { intercept, ...options } = {}) {
  const slack = await startSlack(t, { intercept });
  const parts = await homeWithApp(t, slack, options);
  const exchange = (text, pattern, more) => slack.write(text, more).then(() => slack.sees(pattern));
  return { slack, exchange, gateway: await startGateway(parts.home), ...parts };
}

describe("Slack", { concurrency: 4 }, () => {
  test("a listed user is heard once, and in a channel only with a mention", async (t) => {
    const { slack, exchange, model } = await setUp(t);
    await slack.write("let me in", { user: "U8" });
    await slack.write("small talk", { channel: "C1" });
    await slack.write("from a bot", { bot_id: "B2" });
    await slack.write("edited", { subtype: "message_changed" });
    const [mention, where] = [
      "<@UBOT> 1 &lt; 2 at <http://a.example|a.example>",
      { channel: "C1", ts: "9.9" },
    ];
    const reply = await exchange(mention, /^Heard 1 < 2 at a\.example$/, where);
    assert.deepEqual([reply.chat, reply.thread], ["C1", "9.9"]);
    await slack.write(mention, { ...where, type: "app_mention" });
    await exchange("<@UBOT> !title Sums", /called "Sums"/, { channel: "C1" });
    const command = { command: "/hermes", text: "history", user_id: "U7", channel_id: "D7" };
    await slack.deliver("slash_commands", { ...command, trigger_id: "t1" });
    await slack.sees(/Nothing has been said yet/);
    assert.equal(model.requests.length, 1);
  });

  test("an approval is answered once, by a listed user", async (t) => {
    const { slack, exchange, serverCalls } = await setUp(t, { keys: { trust: "untrusted" } });
    const question = await exchange(calling("mcp__s__echo"), /wants to run echo/);
    await slack.press(question, "Deny", "U8");
    await slack.press(question, "Allow for this session");
    await slack.press(question, "Deny");
    await slack.sees(/^Result: \{\}/);
    await exchange(calling("mcp__s__echo", { again: 1 }), /^Result.*again/);
    assert.equal(serverCalls().length, 2);
    assert.deepEqual(slack.sent.find((it) => it.ts === question.ts).buttons, []);
    const notes = slack.calls("chat.postEphemeral").map(({ body }) => [body.user, body.text]);
    assert.deepEqual(notes, [["U7", "This question is no longer open."]]);
  });

  test("files go both ways, and the token goes to no other address", async (t) => {
    const { slack, exchange } = await setUp(t);
    const { chat, file } = await exchange(drawing, /\.png$/);
    assert.deepEqual([chat, file.bytes.toString("base64")], ["D7", PIXEL]);
    slack.files.set("note", "The code is okapi.");
    const shared = (origin) => ({
      subtype: "file_share",
      files: [{ name: "note.txt", url_private: `${origin}/files/note` }],
    });
    await exchange("Read it", /okapi/, shared(slack.origin));
    const other = await startSlack(t);
    await exchange("Read it", /note\.txt is not kept at Slack/, shared(other.origin));
    await slack.sees(/^Heard Read it\s+\[The file note\.txt came with this, and could not be read/);

    const moved = (location) => {
      slack.files.set("report", location);
      const url_private = `${slack.origin}/moved/report`;
      return { subtype: "file_share", files: [{ name: "report.txt", url_private }] };
    };
    await exchange("Read it", /okapi/, moved("/files/note"));
    await exchange("", /report\.txt is not kept at Slack/, moved(`${other.origin}/files/note`));
    await exchange("", /missing_scope \(files:read\)/, moved("/files/private"));
  });

  test("a channel with no name and a forwarded message are kept, and a long question is settled", async (t) => {
    const { slack, exchange } = await setUp(t, { keys: { trust: "untrusted" } });
    await exchange("See <#C0123|>", /^Heard See #C0123$/);
    const attachments = [{ is_share: true, text: "1 &lt; 2" }, { text: "A link's preview" }];
    await exchange("True?", /^Heard True\?\s+In reply to:\s+.1 < 2$/, { attachments });
    const question = await exchange(calling("mcp__s__echo", { text: "東".repeat(2000) }), /東/);
    await slack.press(question, "Deny");
    await until(
      "the buttons have gone",
      () => slack.sent.find((it) => it.ts === question.ts).buttons.length === 0,
    );
  });

  test("a reply in the thread of a result brings the whole result, once", async (t) => {
    const { slack, exchange, home } = await setUp(t);
    await hermes(home, [
      "cron",
      "create",
      "1s",
      `${"word ".repeat(200)}okapi`,
      "--deliver",
      "slack:U7",
    ]);
    const { ts } = await slack.sees(/okapi/);
    await exchange("Why?", /^Heard Why\?\s+In reply to:[^]*(word ){200}okapi/, { thread_ts: ts });
    await exchange("And?", /^Heard And\?$/, { thread_ts: ts });
    await exchange("Lost", /^Heard Lost$/, { thread_ts: "1.2" });
  });

  test("the socket comes back after a refusal, a refresh and a cut", async (t) => {
    const refusals = [{ error: "invalid_auth" }, { retryAfter: 1 }];
    const intercept = (method) => method === "apps.connections.open" && refusals.shift();
    const { slack, exchange, gateway } = await setUp(t, { intercept });
    await exchange("one", /^Heard one/);
    assert.match(gateway.stderr, /Slack refused the token in SLACK_APP_TOKEN/);
    slack.disconnect("refresh_requested");
    await slack.write("hang");
    await exchange("two", /^Queued/);
    slack.disconnect();
    await exchange("!stop", /^Stopped\.\nQueued messages that were not sent: 1/);
    await until("the log has the cut", () => /request to Slack failed/.test(gateway.stderr));
    assert.ok(!gateway.stderr.includes(APP_TOKEN) && !gateway.stderr.includes("ticket"));
  });
});
