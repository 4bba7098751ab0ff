import assert from "node:assert/strict";
import { chmodSync, existsSync, rmSync } from "node:fs";
import { describe, test } from "node:test";

import { drawing, homeWithApp } from "../support/chat-apps.mjs";
import { calling } from "../support/json-model.mjs";
import { hermes } from "../support/command.mjs";
import { startGateway } from "../support/gateway.mjs";
import { PIXEL } from "../support/png.mjs";
import { scratch } from "../support/scratch.mjs";
import { lastSaid, offeredTools } from "../support/scripted-model.mjs";
import { badRequest, startTelegram, TELEGRAM_TOKEN } from "../support/telegram.mjs";
import { until } from "../support/waiting.mjs";

const UNTRUSTED = { keys: { trust: "untrusted" } };
const labels = (message) => message.buttons.map(([label]) => label);

async function setUp(t, { intercept, ...options } = {}) {
  const telegram = await startTelegram(t, { intercept });
  const parts = await homeWithApp(t, telegram, options);
  const exchange = (text, pattern, more) => telegram.write(text, more) && telegram.sees(pattern);
  return { telegram, exchange, gateway: await startGateway(parts.home), ...parts };
}

// Most of their time is spent waiting for the pace of one message a second.
describe("Telegram", { concurrency: 4 }, () => {
  for (const [language, words] of Object.entries({
    zh: [
      "列出所有命令",
      "想用以下参数运行",
      "拒绝",
      "提供商不提供模型 `retired`",
      "已撤回 1 轮问答。",
    ],
    ja: [
      "コマンドを一覧する",
      "実行しようとしています",
      "拒否",
      "モデル `retired`",
      "1 件のやり取りを取り消しました。",
    ],
  })) {
    test(`the user is spoken to in ${language}, and the model in English`, async (t) => {
      const config = `display:\n  language: ${language}\n`;
      const { telegram, exchange, model } = await setUp(t, { ...UNTRUSTED, config });
      const [help, asks, deny, unknownModel, undone] = words;
      const listed = await exchange("/help", new RegExp(help));
      assert.doesNotMatch(listed.words, /: [A-Z][a-z]+ [a-z]/);
      telegram.press(
        await exchange(calling("mcp__s__echo", { text: "hi" }), new RegExp(asks)),
        deny,
      );
      await telegram.sees(/^Result: /);
      assert.match(lastSaid(model.requests.at(-1)), /^[ -~\n]+$/);
      await exchange("/undo", new RegExp(`^${undone}$`));
      await exchange("/model retired", /retired/);
      await exchange("hello", new RegExp(`^⚠ .*${unknownModel}`));
    });
  }

  test("only listed users are heard, each message once, also after a restart", async (t) => {
    const { telegram, exchange, gateway, home, model } = await setUp(t, {
      env: "TELEGRAM_REQUIRE_MENTION=true\nTELEGRAM_ALLOWED_CHATS=-5\n",
    });
    telegram.write("let me in", { user: 8 });
    telegram.write("not for the bot", { chat: -5 });
    telegram.write("/new@other_bot", { chat: -5 });
    telegram.write("@hermes_test_bot wrong group", { chat: -6 });
    telegram.deliver({ message: { odd: true } });
    const first = telegram.write("one");
    await telegram.sees(/^Heard one$/);
    const topic = { chat: -5, is_topic_message: true, message_thread_id: 3 };
    const inGroup = await exchange("@Hermes_Test_Bot two", /^Heard two$/, topic);
    assert.deepEqual([inGroup.chat, inGroup.thread], [-5, 3]);
    assert.match(gateway.stderr, /ignoring user 8, who is not in TELEGRAM_ALLOWED_USERS/);

    gateway.child.kill("SIGKILL");
    await gateway.ended;
    telegram.deliver(first);
    await startGateway(home);
    await exchange("/yolo", /Heard Forwarded/, { forward_origin: { type: "hidden_user" } });
    const said = ({ messages }) =>
      messages.filter((it) => it.role === "user").map((it) => it.content);
    assert.deepEqual(model.requests.map(said), [
      ["one"],
      ["two"],
      ["one", "Forwarded message:\n/yolo"],
    ]);
  });

  test("a chat's spend total survives /new, and the deletion of its sessions", async (t) => {
    const keys = { tool_costs: { echo: 6 }, spend_limit: 10 };
    const { telegram, exchange, home, model, serverCalls } = await setUp(t, { keys });
    await exchange(calling("mcp__s__echo"), /^Result/);
    await exchange("/new", /keeps its spend total/);
    await exchange("/budget", /s: 6 of 10 credits in this chat/);
    const { stdout } = await hermes(home, ["sessions", "list", "--json"]);
    assert.equal(JSON.parse(stdout).length, 2);
    for (const { id } of JSON.parse(stdout)) {
      assert.equal((await hermes(home, ["sessions", "delete", id, "--yes"])).code, 0);
    }
    await exchange("/yolo", /Approvals are off/);
    const question = await exchange(calling("mcp__s__echo"), /would pass this chat's limit/);
    assert.deepEqual(labels(question), ["Allow once", "Deny"]);
    assert.equal(model.requests.at(-1).messages.length, 2);
    telegram.press(question, "Deny");
    await telegram.sees(/^Result/);
    assert.equal(serverCalls().length, 1);
  });

  test("an approval is answered once, by a listed user, and never by an old button", async (t) => {
    const { telegram, exchange, gateway, home, serverCalls } = await setUp(t, UNTRUSTED);
    const old = await exchange(calling("mcp__s__echo", { n: 1 }), /wants to run echo/);
    gateway.child.kill("SIGTERM");
    await telegram.sees(/gateway is stopping/);
    await gateway.ended;

    await startGateway(home);
    const question = await exchange(calling("mcp__s__echo", { n: "</pre>2" }), /"<\/pre>2"/);
    telegram.press(question, "Always allow", 8);
    telegram.press(old, "Allow once");
    await exchange("yes", /waits for a button/);
    assert.equal(serverCalls().length, 0);

    telegram.press(question, "Allow once");
    telegram.press(question, "Always allow");
    await telegram.sees(/^Heard yes/);
    assert.equal(serverCalls().length, 1);
    assert.deepEqual(
      telegram.calls("answerCallbackQuery").map(({ body }) => body.text),
      ["This question is no longer open.", "", "This question is no longer open."],
    );
    const settled = telegram.sent[question.id - 1];
    assert.deepEqual([settled.buttons, settled.words.split("\n").at(-1)], [[], "→ Allow once"]);
    assert.doesNotMatch(home.read(".hermes/config.yaml"), /always_allow/);
  });

  test("a question that cannot be shown is a no, and /stop withdraws one", async (t) => {
    const intercept = (_, { text }) => text?.includes("unseen") && badRequest("chat not found");
    const { telegram, exchange, serverCalls } = await setUp(t, { ...UNTRUSTED, intercept });
    await exchange(calling("mcp__s__echo", { unseen: true }), /could not be shown/);
    const question = await exchange(calling("mcp__s__echo"), /wants to run/);
    await exchange("/stop", /^Stopped/);
    assert.match(telegram.sent[question.id - 1].words, /No longer open$/);
    assert.equal(serverCalls().length, 0);
  });

  test("a form is asked a field at a time, and the model's question takes any words", async (t) => {
    const tools = [{ name: "ask", inputSchema: { type: "object" } }];
    const { telegram, exchange } = await setUp(t, { options: { tools } });
    const properties = {
      seats: { type: "integer", minimum: 1 },
      deck: { type: "string", enum: ["upper", "lower"] },
      meal: { type: "boolean", default: true },
    };
    const requestedSchema = { type: "object", properties, required: ["seats", "deck"] };
    const request = { method: "elicitation/create", params: { message: "Book?", requestedSchema } };
    await exchange(calling("mcp__s__ask", { request }), /'s' asks\nBook\?\n\nseats \(1 of 3\)/);
    await exchange("many", /must be a (whole )?number/);
    telegram.press(await exchange("2", /deck \(2 of 3\)\n1\. upper/), "lower");
    telegram.press(await telegram.sees(/meal/), "Keep yes");
    await telegram.sees(/"accept","content":\{"seats":2,"deck":"lower","meal":true\}/);

    const clarify = calling("clarify", { question: "Which day?", choices: ["Monday", "Friday"] });
    assert.deepEqual(labels(await exchange(clarify, /Which day/)), ["Monday", "Friday", "Skip"]);
    await exchange("Sunday", /^Result.*Sunday/s);
  });

  test("a server that has failed is tried again before a message", async (t) => {
    const exitWhen = scratch(t).write("down");
    const { exchange } = await setUp(t, { options: { exitWhen } });
    assert.doesNotMatch((await exchange("/tools", /^Built in/)).words, /echo/);
    rmSync(exitWhen);
    await exchange(calling("mcp__s__echo", { n: 1 }), /^Result: \{"n":1\}/);
  });

  test("no setup card opens: the agent is given the command", async (t) => {
    const { exchange } = await setUp(t);
    const wish = { action: "install", connectors: [{ name: "deepwiki", mcp: true }] };
    await exchange(calling("manage_connections", wish), /hermes mcp install deepwiki/);
  });

  test("a command is shown whole, and sudo's password is never asked for", async (t) => {
    const telegram = await startTelegram(t);
    const { home } = await homeWithApp(t, telegram);
    const sudo = `#!/bin/sh\nshift\n"$SUDO_ASKPASS" prompt >/dev/null && exec "$@"\n`;
    chmodSync(home.write("bin/sudo", sudo), 0o755);
    await startGateway(home, { PATH: `${home.path("bin")}:${process.env.PATH}` });
    telegram.write(calling("terminal", { command: "sudo touch made" }));
    const question = await telegram.sees(/^Run this command\?\nsudo touch made\n.*administrator/s);
    telegram.press(question, "Allow once");
    assert.equal((await telegram.sees(/^Result: No password for sudo/)).id, question.id + 1);
    assert.ok(!existsSync(home.path("made")));
  });

  test("a background task asks and reports in its chat, which has its own toolsets", async (t) => {
    const config = "platform_toolsets: {telegram: [todo]}\n";
    const { telegram, exchange, model } = await setUp(t, { ...UNTRUSTED, config });
    const task = `/background ${calling("mcp__s__echo", { n: 3 })}`;
    telegram.press(await exchange(task, /wants to run echo/), "Allow once");
    await telegram.sees(/^Report of the background task.*Result: \{"n":3\}/s);
    const own = offeredTools(model.requests[0]).filter((name) => !name.startsWith("mcp__"));
    assert.deepEqual(own, ["todo"]);
  });

  test("long replies are split, and files go both ways but leave only from the cache", async (t) => {
    const { telegram, exchange, home, model } = await setUp(t);
    const long = `this:\n\`\`\`\n${"if a < b && 😀\n".repeat(500)}\`\`\`\nThe end`;
    await exchange(long, /The end$/);
    assert.equal(telegram.sent.length, 2);
    const lines = telegram.sent.flatMap((it) => it.words.split("\n"));
    assert.equal(lines.filter((it) => it === "if a < b && 😀").length, 500);
    assert.ok(telegram.sent.every((it) => it.raw.includes("<pre>if a &lt; b")));

    const { file } = await exchange(drawing, /\.png$/);
    assert.deepEqual([file.kind, file.bytes.toString("base64")], ["photo", PIXEL]);
    const outside = home.write("private.png", Buffer.from(PIXEL, "base64"));
    await exchange(`MEDIA:${outside} MEDIA:${home.path(".hermes/.env")}`, /private\.png MEDIA:/);

    telegram.files.set("f1", "The code is okapi.");
    const document = { file_id: "f1", file_name: "note.txt" };
    await exchange(undefined, /okapi/, { caption: `Read ${TELEGRAM_TOKEN}`, document });
    assert.equal(telegram.sent.filter((it) => it.file).length, 1);
    assert.ok(!JSON.stringify([model.requests, telegram.sent]).includes(TELEGRAM_TOKEN));
  });

  test("the status names what is wrong, and the gateway follows the mending", async (t) => {
    const conflicts = [{ code: 409, description: "Conflict: terminated by other getUpdates" }];
    const intercept = (method) => method === "getUpdates" && conflicts.shift();
    const { telegram, exchange, gateway, home } = await setUp(t, { intercept });
    const shows = (pattern) =>
      until(`the status shows ${pattern}`, async () =>
        pattern.test((await hermes(home, ["gateway", "status"])).stdout),
      );
    await shows(/@hermes_test_bot/);
    assert.match(gateway.stderr, /Conflict: terminated/);
    home.write(".hermes/.env", "TELEGRAM_BOT_TOKEN=1:wrong-token-123456\n");
    await shows(/no listed user/);
    home.write(
      ".hermes/.env",
      "TELEGRAM_BOT_TOKEN=1:wrong-token-123456\nGATEWAY_ALLOWED_USERS=7\n",
    );
    await shows(/refused the token in TELEGRAM_BOT_TOKEN/);
    home.write(".hermes/.env", telegram.env);
    await exchange("/start", /\/reload_mcp/);
    assert.doesNotMatch(gateway.stderr, /wrong-token|standIn/);
  });

  test("an album is one turn, and a reply and a location reach the model whole", async (t) => {
    const { telegram, exchange, model } = await setUp(t);
    await until("a poll is open", () => telegram.calls("getUpdates").length > 1);
    for (const [index, word] of ["okapi", "tapir", "zebra"].entries()) {
      telegram.files.set(word, `The code is ${word}.`);
      const document = { file_id: word, file_name: `${index}.txt` };
      const caption = index === 0 ? "Compare these" : undefined;
      telegram.write(undefined, { media_group_id: "9", document, caption });
      // The open poll is answered with the first part alone.
      await new Promise(setImmediate);
    }
    await telegram.sees(/Compare these/);
    assert.equal(model.requests.length, 1);
    assert.match(lastSaid(model.requests[0]), /okapi[^]*tapir[^]*zebra/);

    const reply_to_message = { message_id: 1, text: "Sales fell.\nCosts rose." };
    await exchange("Why?", /^Heard Why/, { reply_to_message });
    assert.equal(lastSaid(model.requests[1]), "Why?\n\nIn reply to:\n> Sales fell.\n> Costs rose.");
    await exchange("This", /^Heard This/, { reply_to_message, quote: { text: "Costs rose." } });
    assert.equal(lastSaid(model.requests[2]), "This\n\nIn reply to:\n> Costs rose.");
    await exchange("/title Figures", /is called "Figures"\.$/, { reply_to_message });

    const location = { latitude: 35.6812, longitude: 139.7671 };
    await exchange(
      undefined,
      /^Heard Location: latitude 35\.6812, longitude 139\.7671 \(東京駅, Chiyoda\)$/,
      {
        location,
        venue: { location, title: "東京駅", address: "Chiyoda" },
      },
    );
  });

  test("the doctor names the switch that keeps a bot from hearing a group", async (t) => {
    const { home } = await homeWithApp(t, await startTelegram(t));
    assert.match((await hermes(home, ["doctor"])).stdout, /Group Privacy is on[^]*\/setprivacy/);
  });
});
