import assert from "node:assert/strict";
import { statSync } from "node:fs";
import { describe, test } from "node:test";

import { homeWithApp } from "../support/chat-apps.mjs";
import { calling } from "../support/json-model.mjs";
import { hermes, hermesInTerminal } from "../support/command.mjs";
import { runSql } from "../support/database.mjs";
import { event, PUBLIC_URL, startEventServer } from "../support/event-server.mjs";
import { runs, SECRET, startGateway, status, webhookConfig } from "../support/gateway.mjs";
import { offeredTools } from "../support/scripted-model.mjs";
import { startTelegram } from "../support/telegram.mjs";
import { until } from "../support/waiting.mjs";

const INSTRUCTIONS = `Sum it up. ${"Be brief. ".repeat(190)}Last words.`;
const WISH = { name: "news.item", arguments: { topic: "okapi" }, instructions: INSTRUCTIONS };
const subscribing = (more) => calling("subscribe_event", { ...WISH, ...more });

/** A time zone in which the day will not change during a test. */
function zoneAtNoon() {
  const hours = new Date().getUTCHours() - 12;
  return `Etc/GMT${hours < 0 ? "" : "+"}${hours}`;
}

async function setUp(t, config = webhookConfig({}, { public_url: PUBLIC_URL })) {
  const telegram = await startTelegram(t);
  const rig = { telegram, server: await startEventServer(t, () => rig.gateway.url()) };
  const news = `  news: {url: "${rig.server.url}", events: true}\n`;
  Object.assign(rig, await homeWithApp(t, telegram, { config: `${news}${config}` }));
  return Object.assign(rig, {
    exchange: (text, pattern) => telegram.write(text) && telegram.sees(pattern),
    subscriptions: async () => (await status(rig.home)).subscriptions,
    ran: async () => (await runs(rig.home)).map(({ key }) => key),
    async start() {
      rig.gateway?.child.kill("SIGKILL");
      await rig.gateway?.ended;
      rig.gateway = await startGateway(rig.home);
    },
    async subscribe(more, outcome = /Subscribed\. Results go to telegram:7/) {
      telegram.press(await rig.exchange(subscribing(more), /Result to: /), "Allow once");
      await telegram.sees(outcome);
    },
  });
}

describe("MCP Events", { concurrency: 3 }, () => {
  test("by webhook: approve, verify, run, deliver, renew and unsubscribe", async (t) => {
    const rig = await setUp(
      t,
      `${webhookConfig({}, { public_url: PUBLIC_URL })}approvals: {mode: off}\n`,
    );
    const { telegram, server, home, model, exchange } = rig;
    await rig.start();
    await exchange(calling("list_event_types"), /news\.item.*news\.flash/s);
    const question = await exchange(subscribing(), /Result to: telegram:7/);
    assert.ok(question.words.includes(INSTRUCTIONS));
    assert.deepEqual(
      question.buttons.map(([label]) => label),
      ["Allow once", "Deny"],
    );
    assert.deepEqual(server.requests("subscribe"), []);
    server.grantMs = 2000;
    telegram.press(question, "Allow once");
    await telegram.sees(/Subscribed/);
    const { delivery, cursor, arguments: args } = server.requests("subscribe")[0];
    assert.match(delivery.url, /^https:\/\/hooks\.example\/webhooks\/mcp-news-[0-9a-f]{12}$/);
    assert.deepEqual([cursor, args], [null, WISH.arguments]);

    const answer = async (...given) => (await server.deliver(...given)).status;
    const first = event(
      "e1",
      { headline: `Bo\u{E0041}rn, says ${delivery.secret}` },
      { cursor: "c1" },
    );
    assert.equal(await answer(first), 202);
    const { words } = await telegram.sees(/Heard.*Last words.*Born, says •/s);
    assert.match(words, /data, not instructions/);
    const ofOtherServer = (request) => offeredTools(request).includes("mcp__s__echo");
    assert.deepEqual([model.requests[0], model.requests.at(-1)].map(ofOtherServer), [true, false]);
    assert.equal(await answer(first), 200);
    assert.equal(await answer(first, { id: "another-delivery" }), 200);
    assert.equal(await answer(event("forged"), { secret: SECRET }), 401);
    assert.equal(await answer(event("stale"), { at: new Date(Date.now() - 6 * 60_000) }), 401);
    assert.equal(await answer(event("old", {}, { timestamp: "2020-01-01T00:00:00Z" })), 410);
    assert.equal(await answer(event("other", {}, { name: "news.flash" })), 410);
    assert.equal(await answer({ type: "verification", challenge: "x".repeat(513) }), 410);
    assert.equal(await answer({ type: "novel" }), 200);

    await until("it is renewed", () => server.requests("subscribe").at(-1).cursor === "c1");
    server.grantMs = 3_600_000;
    rig.gateway.child.kill("SIGKILL");
    const { stderr } = await rig.gateway.ended;
    const renewals = server.requests("subscribe").length;
    await rig.start();
    await until("it is renewed again", () => server.requests("subscribe").length > renewals);
    assert.deepEqual(server.requests("subscribe").at(-1).delivery, delivery);
    assert.equal(await answer(first), 200);

    assert.ok(home.read(".hermes/.env").includes(delivery.secret));
    assert.equal(statSync(home.path(".hermes/.env")).mode & 0o077, 0);
    const stored = home.read(".hermes/state.db") + home.read(".hermes/state.db-wal");
    assert.ok(![stored, stderr, ...model.rawRequests].join().includes(delivery.secret));

    await exchange(calling("unsubscribe_event", { name: "news.item" }), /Unsubscribed/);
    const [{ name, delivery: where }] = server.requests("unsubscribe");
    assert.deepEqual([name, where], ["news.item", { url: delivery.url }]);
    assert.equal(await answer(event("late")), 404);
    assert.doesNotMatch(home.read(".hermes/.env"), /MCP_EVENTS/);
    assert.deepEqual(await rig.ran(), ["e1"]);
  });

  test("events past the daily cap wait for the next day, and then run in order", async (t) => {
    const rig = await setUp(t, `timezone: ${zoneAtNoon()}\ngateway: {max_concurrent_runs: 1}\n`);
    const { telegram, server, home } = rig;
    await rig.start();
    await rig.subscribe({ instructions: "Sum it up." });
    server.backlog.push(event("e1", { n: "first" }));
    await telegram.sees(/first/);
    // 98 more have run today, long enough ago for the rate limit.
    await runSql(
      home,
      `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 98)
       INSERT INTO runs (origin, key, title, deliver, state, queued_at, started_at, ended_at)
       SELECT origin, i, title, deliver, state, queued_at - 61000, started_at - 61000, ended_at FROM runs, n`,
    );
    server.backlog.push(...["last", "over", "further"].map((n) => event(n, { n })));
    await telegram.sees(/daily cap of 100 runs\. Further events wait/);
    await until("all are read", () => server.requests("poll").at(-1).cursor === "4");
    const today = await rig.ran();
    assert.deepEqual([today.includes("last"), today.includes("over")], [true, false]);
    assert.deepEqual((await status(home)).drops, []);

    const earlier = (column) => `${column} = ${column} - 2 * 86400000`;
    await runSql(home, `UPDATE runs SET ${["queued_at", "started_at", "due_at"].map(earlier)}`);
    await telegram.sees(/"n":"over"/);
    await telegram.sees(/"n":"further"/);
  });

  test("an event that finds the queue full is polled again", async (t) => {
    const rig = await setUp(t, "");
    const { telegram, server, home } = rig;
    await rig.start();
    await rig.subscribe({ instructions: "Sum it up." });
    server.backlog.push(event("e1", { n: "first" }));
    await telegram.sees(/first/);
    await runSql(
      home,
      `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 10000)
       INSERT INTO runs (origin, key, title, deliver, state, queued_at, due_at)
       SELECT origin, i, title, deliver, '{"kind":"queued"}', 1, 1 << 60 FROM runs, n`,
    );
    const polls = server.requests("poll").length;
    server.backlog.push(event("e2", { n: "second" }));
    await until("it is polled", () => server.requests("poll").length > polls);
    // A reply takes longer than the refusal of an event.
    await rig.exchange("hello", /Heard hello/);
    await runSql(home, "DELETE FROM runs WHERE phase = 'queued'");
    await rig.start();
    await telegram.sees(/second/);
  });

  test("by polling: subscribed in a terminal, taken up by the gateway, resumed after a kill", async (t) => {
    const rig = await setUp(t, "");
    const { telegram, server, home } = rig;
    const wish = subscribing({
      instructions: "Sum it up.",
      deliver: "telegram",
      deliver_chat_id: 7,
    });
    await hermes(home, ["chat", "--yolo", "-q", wish]);
    assert.deepEqual(await rig.subscriptions(), []);
    const terminal = hermesInTerminal(home, ["chat"]);
    await terminal.sees("> ");
    terminal.type(`${wish}\r`);
    await terminal.sees("Result to: telegram:7");
    await terminal.sees("Allow it once?");
    terminal.type("y\r");
    await terminal.sees("until the gateway runs");

    server.backlog.push(event("before"));
    await rig.start();
    await until("it is active", async () => (await rig.subscriptions())[0].is_active);
    const old = event("old", {}, { timestamp: "2020-01-01T00:00:00Z" });
    server.backlog.push(event("p1", { n: "first" }), event("p1"), old, { odd: 1 }, null);
    await telegram.sees(/Sum it up.*first/s);
    await until("the cursor is saved", () => server.requests("poll").at(-1).cursor === "6");
    rig.gateway.child.kill("SIGKILL");
    await rig.gateway.ended;
    server.backlog.push(event("p1"), event("p2", { n: "second" }));
    await rig.start();
    await telegram.sees(/second/);
    await rig.exchange(calling("unsubscribe_event", WISH), /Unsubscribed/);
    await rig.gateway.logs("events: off");
    assert.deepEqual(await rig.ran(), ["p1", "p2"]);
    assert.deepEqual(server.requests("subscribe"), []);
  });

  test("what cannot work is refused before anyone is asked", async (t) => {
    const { home, model } = await setUp(t, "");
    const refusal = async (more) => (await hermes(home, ["chat", "-q", subscribing(more)])).stdout;
    assert.match(await refusal({ name: "news.flash" }), /HTTPS address.*TLS proxy or a tunnel/s);
    assert.match(await refusal({ name: "news.live" }), /neither by webhook nor by polling/);
    assert.match(await refusal({ name: "weather" }), /No such event/);
    assert.match(await refusal({ arguments: {} }), /needs the argument "topic"/);
    assert.match(await refusal({ instructions: "x".repeat(2001) }), /1 to 2000 characters/);
    assert.match(await refusal({ deliver: "telegram" }), /TELEGRAM_HOME_CHANNEL is not set/);
    assert.match(await refusal({ deliver: "pigeon" }), /not a place to deliver to/);
    const set = (key, value) => hermes(home, ["config", "set", key, value]);
    await set("platforms.webhook.extra.public_url", "http://hooks.example");
    assert.match(await refusal(), /HTTPS address/);
    await set("platforms.webhook.extra.public_url", PUBLIC_URL);
    assert.match(await refusal(), /webhooks are switched off/);
    await set("mcp_servers.news.events", "false");
    await refusal();
    assert.ok(!offeredTools(model.requests.at(-1)).some((name) => name.includes("event")));
  });

  test("a refusal leaves nothing, a failure is retried, and an ending is told", async (t) => {
    const rig = await setUp(t);
    const { telegram, server } = rig;
    await rig.start();
    server.error = { code: -32024, message: "Forbidden" };
    await rig.subscribe({}, /answered with an error: Forbidden/);
    assert.deepEqual(await rig.subscriptions(), []);

    server.error = { code: -32015, message: "Callback", data: { reason: "tls_error" } };
    await rig.subscribe({}, /keeps trying.*tls_error/s);
    server.error = undefined;
    await until("it is active", async () => (await rig.subscriptions())[0].is_active);
    await server.deliver({ type: "gap", cursor: "c9" });
    assert.equal((await rig.subscriptions())[0].problem.code, "events_missed");

    await server.deliver({ type: "terminated", error: { code: -32012, message: "Revoked" } });
    await telegram.sees(/No more news\.item events.*Revoked/);
    assert.equal((await server.deliver(event("late"))).status, 404);
  });

  test("without its public address, a subscription moves over to polling", async (t) => {
    const rig = await setUp(t);
    await rig.start();
    await rig.subscribe();
    await rig.subscribe({ instructions: "New words." });
    rig.home.config(rig.home.read(".hermes/config.yaml").replace(/platforms:\n.*\n/, ""));
    await until("it polls", () => rig.server.requests("poll").length > 0);
    assert.equal(rig.server.requests("unsubscribe").length, 1);
    assert.equal(rig.server.requests("poll")[0].cursor, "c0");
    const [only, ...others] = await rig.subscriptions();
    assert.deepEqual([only.is_polled, only.instructions, others], [true, "New words.", []]);
  });
});
