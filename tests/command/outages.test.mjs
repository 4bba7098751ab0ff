// What the gateway has accepted ends as a delivered result, or as a failure that can be run again.
import assert from "node:assert/strict";
import { describe, test } from "node:test";

import { hermes, homeWith, succeed } from "../support/command.mjs";
import { endedRuns, post, runs, startGateway, status, webhookConfig } from "../support/gateway.mjs";
import { freePort } from "../support/ports.mjs";
import { scriptedServer } from "../support/programs.mjs";
import { callReply, inOrder, lastSaid, toolResults } from "../support/scripted-model.mjs";
import { badGateway, badRequest, startTelegram } from "../support/telegram.mjs";
import { until } from "../support/waiting.mjs";

const DOWN = { status: 503, error: "overloaded" };
/** The turn's own retries would only make each attempt longer. */
const NO_RETRIES = "agent: {api_max_retries: 0}\n";

const addToConfig = (home, text) => home.config(home.read(".hermes/config.yaml") + text);
const once = (home, prompt, ...more) => succeed(home, "cron", "create", "1s", prompt, ...more);
const journaled = (keys) => (home) => ({
  s: scriptedServer({ journal: home.path("journal") }, keys),
});
const allAre = (home, kind, count) =>
  until(`${count} runs are ${kind}`, async () => {
    const found = (await runs(home)).filter((run) => run.state.kind === kind);
    return found.length === count && found;
  });

async function kill(gateway) {
  gateway.child.kill("SIGKILL");
  await gateway.ended;
}

async function withTelegram(t, script, intercept) {
  const { home, model } = await homeWith(t, script);
  const telegram = await startTelegram(t, { intercept });
  home.write(".hermes/.env", telegram.env);
  addToConfig(home, telegram.config);
  return { home, model, telegram };
}

// Most of their time is spent waiting out a backoff.
describe("outages", { concurrency: 4 }, () => {
  test("accepted webhooks wait out the provider, across a kill, and repeat no call", async (t) => {
    let isDown = true;
    const script = (request) => {
      if (request.messages.at(-1).role === "user") return callReply("mcp__s__echo", {});
      return isDown ? DOWN : { text: "Handled." };
    };
    const { home } = await homeWith(t, script, journaled());
    addToConfig(home, NO_RETRIES + webhookConfig({ hook: { servers: ["s"] } }));
    const first = await startGateway(home);
    const url = `${await first.url()}/webhooks/hook`;
    for (let count = 0; count < 4; count++) assert.equal(await post(url, "{}"), 202);
    const waiting = await allAre(home, "waiting", 4);
    assert.equal(waiting[0].state.problem.status, 503);
    assert.match((await hermes(home, ["gateway", "runs"])).stdout, /waits to go on.*overloaded/);
    await kill(first);
    isDown = false;
    await startGateway(home);
    const done = await allAre(home, "done", 4);
    assert.deepEqual(
      done.map((run) => run.session),
      waiting.map((run) => run.session),
    );
    assert.equal(home.toolCalls().length, 4);
  });

  test("a one-time job waits for a model that is stopped", async (t) => {
    const { home, model } = await homeWith(t, () => ({ text: "Stretch!" }));
    const stopped = model.config.replace(model.url, `http://127.0.0.1:${await freePort()}/v1`);
    home.config(stopped + NO_RETRIES);
    await once(home, "Remind me", "--name", "Reminder");
    const gateway = await startGateway(home);
    await allAre(home, "waiting", 1);
    assert.match((await hermes(home, ["cron", "run", "Reminder"])).stderr, /under way/);
    home.config(model.config);
    await gateway.logs("Stretch!");
    assert.equal((await runs(home)).length, 1);
  });

  test("a run that goes on after a kill has no new spend limit", async (t) => {
    const paid = callReply("mcp__s__echo", {});
    const script = inOrder(paid, new Promise(() => {}), paid, { text: "Over." });
    const keys = { tool_costs: { echo: 30 }, spend_limit: 40 };
    const { home, model } = await homeWith(t, script, journaled(keys));
    await once(home, "Render");
    const first = await startGateway(home);
    await until("the model thinks", () => model.requests.length === 2);
    await kill(first);
    await startGateway(home);
    const [run] = await endedRuns(home, 1);
    assert.deepEqual([run.denied_calls, home.toolCalls().length], [1, 1]);
  });

  test("a run that is killed in a call is cut short, and goes on only when a person says so", async (t) => {
    const script = (_, index) =>
      index === 0 ? callReply("mcp__s__peek", { until: home.path("never") }) : { text: "Checked." };
    const { home, model } = await homeWith(t, script, journaled());
    await once(home, "Look");
    const first = await startGateway(home);
    await until("the call is under way", () => home.toolCalls().length === 1);
    await kill(first);
    const second = await startGateway(home);
    await second.logs("hermes gateway retry 1");
    const [cut] = await endedRuns(home, 1);
    assert.deepEqual(
      [cut.state.kind, cut.is_unread, model.requests.length],
      ["cut_short", true, 1],
    );
    await succeed(home, "gateway", "retry", "1");
    const [run] = await allAre(home, "done_with_problems", 1);
    assert.deepEqual([run.reply, run.is_unread, home.toolCalls().length], ["Checked.", false, 1]);
    assert.equal(toolResults(model.requests[1]).length, 1);
  });

  test("a failure that will not pass is not tried again, until its cause is mended", async (t) => {
    const script = (request) =>
      request.model === "wrong" ? { status: 404, error: "model not found" } : { text: "Done." };
    const { home, model } = await homeWith(t, script);
    const routes = webhookConfig({ hook: { prompt: "Read {word}" } });
    home.config(routes);
    const gateway = await startGateway(home);
    await post(`${await gateway.url()}/webhooks/hook`, '{"word": "okapi"}');
    const problem = async () => (await allAre(home, "failed", 1))[0].state.problem.code;
    assert.equal(await problem(), "no_model");
    const retryWith = async (config) => {
      await succeed(home, "gateway", "stop");
      home.config(config + routes);
      await succeed(home, "gateway", "retry", "1");
      await startGateway(home);
    };
    await retryWith(model.config.replace("scripted", "wrong"));
    assert.equal(await problem(), "model_unknown");
    await retryWith(model.config);
    await allAre(home, "done", 1);
    assert.deepEqual(
      model.requests.map((it) => /okapi/.test(lastSaid(it))),
      [true, true],
    );
    assert.match((await hermes(home, ["gateway", "retry", "1"])).stderr, /cannot be run again/);
    assert.match(
      (await hermes(home, ["gateway", "retry", "2"])).stderr,
      /no run with the number 2/,
    );
  });

  test("results wait for Telegram through a kill, and arrive in order and once", async (t) => {
    let allowed = 1;
    const intercept = (method) => method === "sendMessage" && allowed-- <= 0 && badGateway;
    const { home, telegram } = await withTelegram(t, inOrder(), intercept);
    const route = { prompt: "{text}", deliver_only: true, deliver: "telegram:7" };
    addToConfig(home, `${webhookConfig({ hook: route })}gateway: {max_concurrent_runs: 1}\n`);
    const first = await startGateway(home);
    const parts = ["a".repeat(4000), "b".repeat(4000)];
    for (const text of [parts.join("\n\n"), "second", "third"]) {
      await post(`${await first.url()}/webhooks/hook`, JSON.stringify({ text }));
    }
    await first.logs("wait in the outbox: Telegram could not be reached");
    const [held] = await endedRuns(home, 3);
    assert.deepEqual([held.is_sending, held.is_unread], [true, false]);
    assert.match((await hermes(home, ["gateway", "status"])).stdout, /In the outbox: 3 results/);
    await kill(first);
    allowed = Infinity;
    await startGateway(home);
    await until("the outbox is empty", async () => (await status(home)).outbox === 0);
    assert.deepEqual(
      telegram.sent.map((it) => it.words),
      [...parts, "second", "third"],
    );
    assert.ok((await runs(home)).every((run) => run.undelivered === null));
  });

  test("a result that was cut off at the model's limit says so", async (t) => {
    const { home, telegram } = await withTelegram(t, () => ({ text: "Half", finish: "length" }));
    await once(home, "News", "--deliver", "telegram:7");
    await startGateway(home);
    await telegram.sees(/^Half\n\n⚠ the answer ends at the model's token limit$/);
  });

  test("an answer in a chat waits for Telegram too", async (t) => {
    let isDown = true;
    const intercept = (method) => method === "sendMessage" && isDown && badGateway;
    const { home, telegram } = await withTelegram(
      t,
      (_, index) => ({ text: `Hello ${index}.` }),
      intercept,
    );
    await startGateway(home);
    telegram.write("Hi");
    await until("it is in the outbox", async () => (await status(home)).outbox === 1);
    isDown = false;
    telegram.write("Again");
    await telegram.sees(/^Hello 1\.$/);
    assert.deepEqual(
      telegram.sent.map((it) => it.words),
      ["Hello 0.", "Hello 1."],
    );
  });

  test("what a person asks in a run's chat never goes to the run's target", async (t) => {
    const script = (request) => (/Mine$/.test(lastSaid(request)) ? { text: "Private." } : DOWN);
    const { home, telegram } = await withTelegram(t, script);
    addToConfig(home, NO_RETRIES);
    await once(home, "News", "--deliver", "telegram:7");
    const gateway = await startGateway(home);
    const [{ session }] = await allAre(home, "waiting", 1);
    await kill(gateway);
    await succeed(home, "chat", "--resume", session, "-q", "Mine");
    await startGateway(home);
    const { words } = await telegram.sees(/somebody has written in this run's chat/);
    assert.doesNotMatch(words, /Private|Run again/);
    const [run] = await runs(home);
    assert.deepEqual([run.reply, run.can_run_again, run.is_unread], ["", false, true]);
  });

  test("a waiting run ends with its job, and fails for now if its route is broken", async (t) => {
    let isDown = true;
    const { home } = await homeWith(t, () => (isDown ? DOWN : { text: "Done." }));
    addToConfig(home, NO_RETRIES + webhookConfig({ hook: { prompt: "Look" } }));
    await once(home, "News");
    const gateway = await startGateway(home);
    await post(`${await gateway.url()}/webhooks/hook`, "{}");
    await allAre(home, "waiting", 2);
    await kill(gateway);
    await succeed(home, "cron", "remove", "News");
    const config = home.read(".hermes/config.yaml");
    home.config(config.replace("prompt", "promt"));
    isDown = false;
    await startGateway(home);
    const failed = await allAre(home, "failed", 2);
    const [hook, ...others] = failed.filter((run) => run.can_run_again);
    assert.deepEqual([hook.origin.name, others], ["hook", []]);
    await succeed(home, "gateway", "stop");
    home.config(config);
    await succeed(home, "gateway", "retry", String(hook.id));
    await startGateway(home);
    await allAre(home, "done", 1);
  });

  test("a result that Telegram refuses holds up no other, and can be sent again", async (t) => {
    const intercept = (method, body) =>
      method === "sendMessage" &&
      body.text === "One" &&
      `${body.chat_id}` === "7" &&
      badRequest("chat not found");
    const script = (request) => ({ text: lastSaid(request).slice(0, 3) });
    const { home, telegram, model } = await withTelegram(t, script, intercept);
    for (const prompt of ["One", "Two"]) await once(home, prompt, "--deliver", "telegram:7");
    const gateway = await startGateway(home);
    await telegram.sees(/^Two$/);
    await gateway.logs("did not reach telegram:7");
    const [refused] = await runs(home);
    assert.deepEqual(
      [refused.is_sending, refused.is_unread, refused.can_run_again],
      [false, true, true],
    );
    await succeed(home, "cron", "edit", "One", "--deliver", "telegram:8");
    await succeed(home, "gateway", "retry", String(refused.id));
    await telegram.sees(/^One$/);
    assert.equal(model.requests.length, 2);
  });

  test("a silent reply sends nothing, unless it hides a problem", async (t) => {
    const replies = {
      A: { text: "[SILENT]" },
      B: { text: "No new mail.\n\n**[silent]**" },
      C: { text: "I would be [SILENT], but it rains." },
      D: callReply("read_file", { path: "missing.txt" }),
    };
    const script = (request) =>
      request.messages.at(-1).role === "tool" ? replies.A : replies[lastSaid(request)[0]];
    const { home, telegram } = await withTelegram(t, script);
    for (const prompt of "ABCD") await once(home, prompt, "--deliver", "telegram:7");
    await once(home, "A", "--deliver", "inbox");
    await startGateway(home);
    const ended = await endedRuns(home, 5);
    await until("the outbox is empty", async () => (await status(home)).outbox === 0);
    assert.deepEqual(telegram.sent.map((it) => it.words).sort(), [
      '"D" ended with nothing to say.\n\nTool calls that failed: 1',
      replies.C.text,
    ]);
    assert.ok(ended.every((run) => !run.is_unread));
  });
});
