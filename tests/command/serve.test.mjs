// `hermes mcp serve` over raw JSON-RPC. tests/published has the official clients.
import assert from "node:assert/strict";
import { mkdirSync } from "node:fs";
import { test } from "node:test";

import { homeWithApp } from "../support/chat-apps.mjs";
import { hermes, homeWith, startHermes } from "../support/command.mjs";
import { followsJson } from "../support/json-model.mjs";
import { PIXEL } from "../support/png.mjs";
import {
  hermesProgram,
  processesWith,
  scriptedServer,
  serversConfig,
} from "../support/programs.mjs";
import { scratch } from "../support/scratch.mjs";
import { offeredTools, startModel } from "../support/scripted-model.mjs";
import { fakeSudo } from "../support/sudo.mjs";
import { startTelegram } from "../support/telegram.mjs";
import { until } from "../support/waiting.mjs";

const STATELESS = "2026-07-28";
const ELICITS = { elicitation: {} };
const YES = { action: "accept", content: { decision: "allow_once" } };

const calling = (tool, args = {}) => JSON.stringify({ name: `mcp__s__${tool}`, arguments: args });
const server = (keys, options) => (home) => ({
  s: scriptedServer({ journal: home.path("journal"), ...options }, keys),
});
const received = (home, method = "tools/call") =>
  home.journal("journal").filter((entry) => entry.method === method);

async function connect(home, capabilities = {}, version = "2025-06-18") {
  const running = startHermes(home, ["mcp", "serve"]);
  // A line that is not protocol throws here.
  const messages = () => running.stdout.split("\n").slice(0, -1).map(JSON.parse);
  const send = (message) =>
    running.child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  const stamp = version === STATELESS && {
    "io.modelcontextprotocol/protocolVersion": version,
    "io.modelcontextprotocol/clientCapabilities": capabilities,
  };
  const taken = new Set();
  let lastId = 0;
  const request = (method, params = {}) => {
    const id = `r${(lastId += 1)}`;
    send({ id, method, params: { ...params, _meta: { ...stamp, progressToken: id } } });
    const reply = () => until(`${id} is answered`, () => messages().find((it) => it.id === id));
    return { id, reply };
  };
  const begin = (name, args, more) => request("tools/call", { name, arguments: args, ...more });
  const call = async (...args) => (await begin(...args).reply()).result;
  const client = {
    ...{ running, messages, send, request, begin, call },
    json: async (...args) => JSON.parse((await call(...args)).content[0].text),
    ask: (prompt, more) => client.json("ask", { prompt, ...more }),
    async failure(...args) {
      const { isError, content } = await call(...args);
      assert.equal(isError, true, content[0].text);
      return content[0].text;
    },
    async next(method) {
      const fresh = () => messages().findIndex((it, at) => it.method === method && !taken.has(at));
      await until(`${method} arrives`, () => fresh() >= 0);
      const at = fresh();
      taken.add(at);
      return messages()[at];
    },
    /** Answers the one question that `prompt` leads to: {question, answer}. */
    async answering(prompt, result) {
      const pending = begin("ask", { prompt });
      const { id, params } = await client.next("elicitation/create");
      send({ id, ...result });
      return { question: params, answer: (await pending.reply()).result.structuredContent.answer };
    },
  };
  if (!stamp) {
    const clientInfo = { name: "raw", version: "1" };
    await request("initialize", { protocolVersion: version, capabilities, clientInfo }).reply();
    send({ method: "notifications/initialized" });
  }
  return client;
}

test("a client reads chats and their attachments, and that starts no server", async (t) => {
  const { home } = await homeWith(t, followsJson, server());
  const picture = JSON.stringify({
    content: [{ type: "image", mimeType: "image/png", data: PIXEL }],
  });
  await hermes(home, ["chat", "-q", calling("reply", { result: picture })]);
  const privateFile = home.write("private.png", Buffer.from(PIXEL, "base64"));
  await hermes(home, [
    "chat",
    "-q",
    `Zebra hunter2-hunter2 MEDIA:${privateFile} ${"x".repeat(3000)}`,
  ]);
  home.write(".hermes/.env", "LATER_TOKEN=hunter2-hunter2\n");

  const client = await connect(home);
  const keys = async (args) =>
    (await client.json("conversations_list", args)).conversations.map((it) => it.session_key);
  const [zebra, drawing] = await keys({});
  assert.deepEqual(await keys({ search: "zEBRA", platform: "local" }), [zebra]);
  assert.deepEqual(await keys({ limit: "1", search: null }), [zebra]);
  assert.deepEqual(await keys({ platform: "telegram" }), []);
  const details = await client.json("conversation_get", { session_key: zebra });
  assert.deepEqual([details.model, details.output_tokens], ["scripted", 20]);

  const read = await client.json("messages_read", { session_key: zebra, limit: 1 });
  const [{ id, role, content, truncated }] = read.messages;
  assert.deepEqual(
    [read.total_in_session, role, content.length, truncated],
    [2, "assistant", 2000, true],
  );
  assert.equal(
    (await client.json("attachments_fetch", { session_key: zebra, message_id: id })).count,
    0,
  );
  assert.ok(!client.running.stdout.includes("hunter2"));

  const { messages } = await client.json("messages_read", { session_key: drawing });
  assert.deepEqual(
    messages.map((it) => [it.role, it.attachments]),
    [
      ["user", 0],
      ["tool", 1],
      ["assistant", 1],
    ],
  );
  const fetched = await client.call("attachments_fetch", {
    session_key: drawing,
    message_id: Number(messages[2].id),
  });
  assert.deepEqual(
    fetched.content.map((it) => it.type),
    ["text", "image"],
  );

  for (const [tool, args, why] of [
    [
      "attachments_fetch",
      { session_key: zebra, message_id: messages[1].id },
      /no message with this id/,
    ],
    ["messages_read", { session_key: "../state.db" }, /no chat .* `conversations_list`/],
    ["messages_read", { session_key: zebra, limit: "many" }, /`limit` must be a number/],
    ["conversation_get", {}, /`session_key` is required/],
    ["ask", { prompt: " " }, /`prompt` is required/],
    ["ask", { prompt: "x".repeat(2 ** 20 + 1) }, /larger than the limit/],
    ["ask", { prompt: "hi", folder: home.path("nowhere") }, /does not exist/],
    [
      "ask",
      { prompt: "hi", session_key: zebra, folder: home.path(".hermes") },
      /That chat works in/,
    ],
  ]) {
    assert.match(await client.failure(tool, args), why);
  }
  assert.equal((await client.begin("nothing", {}).reply()).error.code, -32602);
  assert.equal(received(home, "start").length, 2);
  assert.equal((await keys({})).length, 2);
});

test("a client that cannot ask gets no slash command, approval, card or title", async (t) => {
  const home = scratch(t);
  const model = await startModel(followsJson, { title: "Named" });
  t.after(model.close);
  home.config(model.config + serversConfig(server({ trust: "untrusted" })(home)));
  mkdirSync(home.path("work"));
  const client = await connect(home, { elicitation: { url: {} } });
  const { answer, session_key } = await client.ask("/yolo", { folder: home.path("work") });
  assert.equal(answer, "Heard /yolo");
  assert.equal((await client.json("conversation_get", { session_key })).folder, home.path("work"));
  const denied = await client.ask(calling("fail"), { session_key });
  assert.equal(denied.session_key, session_key);
  assert.match(denied.notices[0], /^mcp__s__fail: Not run: .* cannot ask/);
  assert.deepEqual(received(home), []);

  const install = { action: "install", connectors: [{ name: "linear" }] };
  const card = await client.ask(JSON.stringify({ name: "manage_connections", arguments: install }));
  assert.match(card.answer, /`hermes mcp install linear`/);
  await client.ask("Last");
  assert.equal(model.requests.length, 6);
  assert.equal((await client.json("conversations_list", { search: "Named" })).count, 0);
});

test("approvals and forms go to the client, and only a plain yes is one", async (t) => {
  const tools = [{ name: "write" }, { name: "ask" }];
  const { home } = await homeWith(t, followsJson, server({ tools: { ask: "write" } }, { tools }));
  const client = await connect(home, ELICITS);
  const write = calling("write", { to: "a\u202eb" });
  for (const reply of [
    { result: { action: "decline" } },
    { result: { action: "accept", content: {} } },
    { result: { action: "accept", content: { decision: "allow_always" } } },
    { result: { ...YES, action: "cancel" } },
    { error: { code: -32603, message: "no window" } },
  ]) {
    assert.match((await client.answering(write, reply)).answer, /^Not run/);
  }
  assert.deepEqual(received(home), []);
  const { question, answer } = await client.answering(write, { result: YES });
  assert.equal(question.message, `Hermes wants to run write on 's' with {"to":"a⟨U+202E⟩b"}`);
  assert.equal(answer, "called write");

  const properties = {
    count: { type: "integer", title: "Count", minimum: 1, maximum: 9, default: 2 },
    mail: { type: "string", title: "Mail", description: "Yours", format: "email" },
    size: { type: "string", title: "Size", enum: ["s", "l"], enumNames: ["Small", "Large"] },
    sure: { type: "boolean", title: "Sure", default: true },
    tags: { type: "array", title: "Tags", items: { anyOf: [{ const: "a", title: "A" }] } },
  };
  const requestedSchema = { type: "object", properties, required: ["count"] };
  const params = { message: "Which?", requestedSchema };
  const form = calling("ask", { request: { method: "elicitation/create", params } });
  const content = { count: 3, mail: "a@example.com", size: "l", sure: false, tags: ["a"] };
  const filled = await client.answering(form, { result: { action: "accept", content } });
  assert.equal(filled.question.message, "The server 's' asks, through Hermes: Which?");
  assert.deepEqual(filled.question.requestedSchema, requestedSchema);
  assert.deepEqual(JSON.parse(filled.answer).result, { action: "accept", content });
  const wrong = await client.answering(form, {
    result: { action: "accept", content: { count: 10 } },
  });
  assert.deepEqual(JSON.parse(wrong.answer).result, { action: "decline" });

  const left = client.begin("ask", { prompt: write });
  const open = await client.next("elicitation/create");
  client.send({ method: "notifications/cancelled", params: { requestId: left.id } });
  assert.equal((await client.next("notifications/cancelled")).params.requestId, open.id);
});

test("no limit is passed by a yes, by a new chat or by an old one", async (t) => {
  const paid = server({ tool_costs: { echo: 20 }, spend_limit: 50 });
  const { home, model } = await homeWith(t, followsJson, paid);
  await hermes(home, ["chat", "-q", "An old chat"]);
  const client = await connect(home, ELICITS);
  const old = (await client.json("conversations_list", {})).conversations[0].session_key;

  const three = await Promise.all([1, 2, 3].map(() => client.ask(calling("echo"))));
  assert.equal(three.filter((it) => /spend limit.* Do not retry/.test(it.answer)).length, 1);
  const branch = await client.ask(calling("echo"), { session_key: old });
  assert.match(branch.answer, /spend limit/);
  assert.notEqual(branch.session_key, old);
  assert.equal(model.requests.at(-1).messages[1].content, "An old chat");
  assert.equal((await client.ask("More", { session_key: old })).session_key, branch.session_key);
  assert.equal(received(home).length, 2);

  // Each request now costs a dollar. The edit counts without a restart.
  const prices = "model_prices: {scripted: {input: 0, output: 50000}}\n";
  home.config(`${home.read(".hermes/config.yaml")}${prices}agent: {chat_cost_limit: 1}\n`);
  await until("the cap holds", async () => (await client.call("ask", { prompt: "Hi" })).isError);
  const sent = model.requests.length;
  assert.match(await client.failure("ask", { prompt: "Hi" }), /limit is \$1\. Do not retry/);
  assert.equal(model.requests.length, sent);
  assert.ok(client.messages().every(({ method }) => method !== "elicitation/create"));
});

test("a stateless question's state works once, for its own call", async (t) => {
  const { home } = await homeWith(t, followsJson, server({ tools: { ask: "echo" } }));
  const client = await connect(home, ELICITS, STATELESS);
  const { session_key } = await client.ask("Hello");
  const args = { prompt: calling("echo", { n: 1 }), session_key };
  const retry = ({ requestState, inputRequests }, sent = args) => {
    const inputResponses = { [Object.keys(inputRequests)[0]]: YES };
    return client.begin("ask", sent, { requestState, inputResponses }).reply();
  };
  const abandoned = await client.call("ask", args);
  const asked = await client.call("ask", args);
  assert.equal(asked.resultType, "input_required");
  assert.equal((await retry(abandoned)).error.code, -32602);
  assert.equal((await retry(asked, { prompt: "other" })).error.code, -32602);
  assert.equal((await retry(asked)).result.structuredContent.answer, '{"n":1}');
  assert.equal((await retry(asked)).error.code, -32602);
  assert.equal(received(home).length, 1);
});

test("a cancelled call stops its tool, and the end of stdin ends everything", async (t) => {
  const { home, model } = await homeWith(t, followsJson, server({}, { child: true }));
  const client = await connect(home);
  const { session_key } = await client.ask("Hello");
  const args = { prompt: calling("wait", { until: home.path("never") }), session_key };
  const { id } = client.begin("ask", args);
  await until("the tool runs", () => received(home).length === 1);
  assert.match(await client.failure("ask", args), /has a turn running/);
  client.send({ method: "notifications/cancelled", params: { requestId: id } });
  await until("the server is told", () => received(home, "notifications/cancelled").length);
  await until(
    "the chat is free",
    async () => !(await client.call("ask", { prompt: "Hi", session_key })).isError,
  );

  client.running.child.stdin.write("not JSON\n");
  for (let turn = 0; turn < 8; turn += 1) client.begin("ask", { prompt: args.prompt });
  await until("eight turns run", () => model.requests.length === 11 && received(home).length > 1);
  assert.match(await client.failure("ask", { prompt: "Hi" }), /8 turns are running/);
  assert.equal(processesWith(home.root).length, 2);
  client.running.child.stdin.end();
  assert.deepEqual(await client.running.ended.then((it) => [it.code, it.stderr]), [0, ""]);
  assert.deepEqual(processesWith(home.root), []);
  assert.ok(client.messages().every(({ jsonrpc }) => jsonrpc === "2.0"));
  assert.deepEqual(await hermes(home, ["mcp", "serve"]), { code: 0, stdout: "", stderr: "" });
});

test("Hermes as its own server, also behind a shell, starts no further copy", async (t) => {
  // The profile's name is what marks this test's processes.
  const profile = `own-${process.pid}`;
  const args = ["-p", profile, "mcp", "serve"];
  const { home, model } = await homeWith(t, followsJson, () => ({
    direct: { command: hermesProgram, args },
    wrapped: { command: "sh", args: ["-c", 'exec "$0" "$@"', hermesProgram, ...args] },
  }));
  home.write(`.hermes/profiles/${profile}/config.yaml`, home.read(".hermes/config.yaml"));
  home.write(".hermes/active_profile", profile);
  const client = await connect(home);
  const list = JSON.stringify({ name: "mcp__wrapped__conversations_list" });
  assert.match((await client.ask(list)).answer, /"count": ?1/);
  const offered = offeredTools(model.requests[0]);
  assert.ok(offered.includes("mcp__direct__messages_read"));
  assert.deepEqual(
    offered.filter((name) => name.endsWith("__ask")),
    [],
  );
  assert.equal(processesWith(`-p ${profile}`).length, 2);
  client.running.child.stdin.end();
  await client.running.ended;
  assert.deepEqual(processesWith(`-p ${profile}`), []);
});

test("a client sends to the configured chats, and follows other processes' messages", async (t) => {
  const telegram = await startTelegram(t);
  const { home } = await homeWithApp(t, telegram);
  await hermes(home, ["chat", "-q", "earlier"]);
  const client = await connect(home);
  const [{ target }] = (await client.json("channels_list", { platform: "Telegram" })).channels;
  await client.json("messages_send", { target, message: "**Done**" });
  const stranger = { target: "telegram:8", message: "Hi" };
  assert.match(await client.failure("messages_send", stranger), /not a chat that the config/);
  assert.deepEqual(
    telegram.sent.map(({ chat, raw }) => [chat, raw]),
    [[7, "<b>Done</b>"]],
  );

  assert.deepEqual(await client.json("events_wait", { timeout_ms: 0 }), {
    event: null,
    reason: "timeout",
  });
  const waiting = client.json("events_wait", { timeout_ms: 300000 });
  await hermes(home, ["chat", "-q", "later"]);
  const { event } = await waiting;
  assert.deepEqual([event.cursor, event.type, event.content], [1, "message", "later"]);
  const { events, next_cursor } = await client.json("events_poll", { after_cursor: "1" });
  assert.deepEqual([events.map((it) => it.content), next_cursor], [["Heard later"], 2]);
  assert.deepEqual((await client.json("events_poll", { session_key: "other" })).events, []);
  assert.match(await client.failure("events_poll", { after_cursor: -1 }), /from 0 up/);
  assert.match(await client.failure("events_wait", { after_cursor: 9 }), /earlier connection/);
});

test("a client's tool call allows only with the user's leave, once, and past no limit", async (t) => {
  const keys = { trust: "untrusted", tool_costs: { echo: 6 }, spend_limit: 10 };
  const { home } = await homeWith(t, followsJson, server(keys));
  const begin = async (client) => {
    const pending = client.begin("ask", { prompt: calling("echo", { n: 1 }) });
    const open = async () => (await client.json("permissions_list_open", {})).approvals[0];
    const { id, tool, arguments: args } = await until("an approval is open", open);
    assert.deepEqual([tool, args], ["echo", '{"n":1}']);
    return { id, ended: pending.reply };
  };

  const asked = await connect(home, ELICITS);
  const first = await begin(asked);
  const allowing = { id: first.id, decision: "allow-once" };
  assert.match(await asked.failure("permissions_respond", allowing), /Only the user/);
  await asked.json("permissions_respond", { id: first.id, decision: "deny" });
  await first.ended();
  assert.equal(received(home).length, 0);

  await hermes(home, ["config", "set", "approvals.client_may_answer", "true"]);
  const client = await connect(home);
  const { id, ended } = await begin(client);
  const respond = (decision) => ["permissions_respond", { id, decision }];
  assert.match(await client.failure(...respond("allow-always")), /a yes that lasts/);
  await client.json(...respond("allow-once"));
  assert.match(await client.failure(...respond("allow-once")), /No approval with this id/);
  await ended();
  assert.deepEqual(
    (await client.json("events_poll", {})).events.map((it) => it.type),
    ["message", "approval_requested", "approval_resolved", "message"],
  );
  assert.match((await client.ask(calling("echo"))).answer, /spend limit/);
  assert.equal(received(home).length, 1);
});

test("a client is put commands and questions, but no password and none of Hermes' own files", async (t) => {
  const { home } = await homeWith(t, followsJson);
  home.env.PATH = fakeSudo(home, "bin");
  const own = (name, args) => JSON.stringify({ name, arguments: args });
  const client = await connect(home, ELICITS);

  const command = "echo\u202e a\nsudo expr 6000 + 42";
  const { question, answer } = await client.answering(own("terminal", { command }), {
    result: YES,
  });
  assert.match(
    question.message,
    /Run this command\?\n +echo⟨U\+202E⟩ a\n +sudo expr.*\nIn \/.*administrator's rights/s,
  );
  assert.match(answer, /No password for sudo/);
  const reading = await client.ask(own("read_file", { path: home.path(".hermes/config.yaml") }));
  assert.match(reading.answer, /no MCP client may approve/);
  assert.equal(client.messages().filter((it) => it.method === "elicitation/create").length, 1);

  const which = own("clarify", { question: "Tea?", choices: ["Green", "Black"] });
  const asked = await client.answering(which, {
    result: { action: "accept", content: { answer: "White" } },
  });
  assert.equal(asked.question.message, "Hermes asks: Tea?\n- Green\n- Black");
  assert.equal(asked.answer, "The user answered: White");
  assert.match((await (await connect(home)).ask(which)).answer, /Put the question in your reply/);
});
