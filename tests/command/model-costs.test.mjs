// What models cost, and the limits on that.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { hermes, homeWith, startHermes, succeed } from "../support/command.mjs";
import { freePort } from "../support/ports.mjs";
import { callReply, startModel } from "../support/scripted-model.mjs";
import { until } from "../support/waiting.mjs";

/** The scripted model writes 20 tokens a reply, so each costs $1. */
const A_DOLLAR_EACH = "model_prices: {scripted: {input: 0, output: 50000}}\n";
const USUAL_PRICES = "model_prices: {scripted: {input: 3, output: 15}}\n";
const NO_TITLES = "auxiliary: {title_generation: {enabled: false}}\n";

const report = async (home) => JSON.parse(await succeed(home, "budget", "--json"));
const ask = (home, ...args) => hermes(home, ["chat", ...args, "-q", "Go"]);
const delegating = (count) =>
  callReply("delegate_task", {
    tasks: Array.from({ length: count }, (_, at) => ({ goal: `Part ${at}` })),
  });
const isAsked = ({ messages }) => messages.at(-1).content.endsWith("Go");

/** A reply of 1,000 tokens, unless the request allows fewer. */
function writesAllItMay({ max_tokens = Infinity }) {
  const usage = { prompt_tokens: 10, completion_tokens: Math.min(max_tokens, 1000) };
  return { text: "On and on.", usage, finish: max_tokens < 1000 ? "length" : "stop" };
}

describe("the cost of models", { concurrency: 3 }, () => {
  test("sub-agents that run at once cannot pass a chat's limit together", async (t) => {
    const script = (request) => (isAsked(request) ? delegating(3) : sleep(200, { text: "Done." }));
    const { home, model } = await homeWith(t, script);
    home.config(`${model.config}${A_DOLLAR_EACH}${NO_TITLES}agent: {chat_cost_limit: 2.5}\n`);
    assert.match((await ask(home)).stderr, /used about \$2 of the model, and its limit is \$2\.5/);
    assert.deepEqual([model.requests.length, (await report(home)).models.total], [2, "2"]);
  });

  test("sub-agents run side by side while the limit is far off", async (t) => {
    let started = 0;
    const script = async (request) => {
      if (isAsked(request)) return delegating(3);
      started += 1;
      await until("all three have asked", () => started >= 3);
      return { text: "Done." };
    };
    const { home, model } = await homeWith(t, script);
    home.config(`${model.config}${USUAL_PRICES}${NO_TITLES}agent: {chat_cost_limit: 2.5}\n`);
    assert.equal((await ask(home)).code, 0);
    const caps = model.requests.slice(1, 4).map((it) => it.max_tokens ?? 128_000);
    assert.ok(caps.reduce((sum, it) => sum + it) * 15e-6 < 2.5, `${caps}`);
  });

  test("a cap that the model's context has no room for is left out", async (t) => {
    const error = "'max_tokens' is too large. This model's maximum context length is 32768 tokens.";
    const script = ({ max_tokens }) =>
      max_tokens > 32768 ? { status: 400, error } : { text: "Hi." };
    const { home, model } = await homeWith(t, script);
    home.config(`${model.config}${USUAL_PRICES}${NO_TITLES}agent: {chat_cost_limit: 1}\n`);
    assert.equal((await ask(home)).code, 0);
    assert.deepEqual(
      model.requests.map((it) => "max_tokens" in it),
      [true, false],
    );
  });

  test("a long reply stops at the limit, and says which", async (t) => {
    const { home, model } = await homeWith(t, writesAllItMay);
    home.config(`${model.config}${A_DOLLAR_EACH}${NO_TITLES}agent: {daily_cost_limit: 2.5}\n`);
    const { code, stdout, stderr } = await ask(home);
    assert.deepEqual([code, (await report(home)).models.total], [1, "2.5"]);
    assert.match(stdout + stderr, /daily limit is \$2\.5/);
  });

  test("long replies in several processes cannot pass a limit together", async (t) => {
    const { home, model } = await homeWith(t, (request) => sleep(500, writesAllItMay(request)));
    home.config(`${model.config}${A_DOLLAR_EACH}${NO_TITLES}agent: {daily_cost_limit: 120}\n`);
    await Promise.all([1, 2, 3, 4].map(() => ask(home)));
    // Two replies cost $50 each, and a third would ask.
    assert.equal((await report(home)).models.total, "100");
  });

  test("a limit that is far off changes no request, and a killed one blocks no other", async (t) => {
    const script = (_, index) => (index === 1 ? new Promise(() => {}) : { text: "Done." });
    const { home, model } = await homeWith(t, script);
    const limitTo = (limit) =>
      home.config(
        `${model.config}${A_DOLLAR_EACH}${NO_TITLES}agent: {daily_cost_limit: ${limit}}\n`,
      );
    limitTo(10_000);
    await ask(home);
    limitTo(5);
    const killed = startHermes(home, ["chat", "-q", "Go"]);
    await until("it has asked", () => model.requests.length === 2);
    killed.child.kill("SIGKILL");
    assert.equal((await ask(home)).code, 0);
    assert.deepEqual(
      model.requests.map((it) => it.max_tokens),
      [undefined, 80, 60],
    );
  });

  for (const [provider, name, variable, cost] of [
    ["openai-api", "gpt-4o", "OPENAI_API_KEY", "0.35"],
    ["anthropic", "claude-sonnet-4-5", "ANTHROPIC_API_KEY", "0.45"],
    ["gemini", "gemini-2.5-pro", "GEMINI_API_KEY", "0.225"],
    ["deepseek", "deepseek-v3.2-exp", "DEEPSEEK_API_KEY", "0.0311"],
  ]) {
    test(`a limit holds on ${name} with no typed price, and a typed price wins`, async (t) => {
      const usage = { prompt_tokens: 100_000, completion_tokens: 10_000 };
      const { home, model } = await homeWith(t, () => ({ text: "Done.", usage }));
      home.write(".hermes/.env", `${variable}=stand-in-key\n`);
      const config =
        `model: {provider: ${provider}, default: ${name}, base_url: "${model.url}", api_mode: chat_completions}\n` +
        `${NO_TITLES}agent: {daily_cost_limit: ${cost}}\n`;
      home.config(config);
      assert.equal((await ask(home)).code, 0);
      assert.equal((await report(home)).chats[0].usage.cost, cost);
      assert.match((await ask(home)).stderr, /today, and the daily limit is/);
      home.config(`${config}model_prices: {${name}: {input: 0, output: 0}}\n`);
      assert.deepEqual([(await ask(home)).code, model.requests.length], [0, 2]);
    });
  }

  test("with a limit and no known price, nothing is sent unasked", async (t) => {
    const { home, model } = await homeWith(t, () => ({ text: "Done." }));
    home.config(`${model.config}agent: {monthly_cost_limit: 5}\n`);
    assert.match((await ask(home)).stderr, /the price of 'scripted' is not known/);
    assert.equal(model.requests.length, 0);
  });

  test("a reply that breaks off is counted by its size", async (t) => {
    const { home, model } = await homeWith(t, () => ({ text: "a".repeat(4000), cut: true }));
    const prices = "model_prices: {scripted: {input: 0, output: 1000}}\n";
    home.config(`${model.config}${prices}agent: {api_max_retries: 0}\n`);
    await ask(home);
    assert.equal(Math.round((await report(home)).models.total), 1);
  });

  for (const seed of [1, 2, 3]) {
    test(`processes, restarts and sub-agents keep to the limits and the bill, seed ${seed}`, async (t) => {
      let state = seed;
      const random = (below) => (state = (state * 48271) % 2147483647) % below;
      const [chatLimit, dailyLimit] = [3 + random(3), 9 + random(6)];
      const script = (request) =>
        sleep(random(60), isAsked(request) ? delegating(1 + random(3)) : { text: "Done." });
      const { home, model } = await homeWith(t, script);
      const limits = `agent: {chat_cost_limit: ${chatLimit}, daily_cost_limit: ${dailyLimit}}\n`;
      home.config(model.config + A_DOLLAR_EACH + NO_TITLES + limits);
      // The first reply of a model shows how long the next are likely to be.
      await succeed(home, "chat", "-q", "Hello");
      for (let round = 0; round < 4; round++) {
        await Promise.all([ask(home), ask(home), ask(home, "-c")]);
      }
      const { models, model_meter } = await report(home);
      const bill = model.requests.length;
      assert.deepEqual(
        [bill, models.total, model_meter.used.day],
        [dailyLimit, `${bill}`, `${bill}`],
      );
      const rows = (await succeed(home, "budget", "--csv")).trim().split("\r\n").slice(1);
      assert.equal(
        rows.reduce((sum, row) => sum + Number(row.split(",")[3]), 0),
        bill,
      );
      const chats = JSON.parse(await succeed(home, "sessions", "list", "--json"));
      let shown = 0;
      for (const { id } of chats) {
        const [, cost = 0] =
          /, \$(\d+)/.exec(await succeed(home, "chat", "-r", id, "-q", "/budget")) ?? [];
        assert.ok(cost <= chatLimit, `${id} has spent ${cost}`);
        shown += Number(cost);
      }
      assert.equal(shown, bill);
    });
  }

  test("a turn goes on with the next provider that answers, and says so", async (t) => {
    const { home, model } = await homeWith(t, () => ({ status: 503, error: "overloaded" }));
    const spare = await startModel((request) =>
      isAsked(request) ? callReply("read_file", { path: "none" }) : { text: "From the spare." },
    );
    t.after(spare.close);
    const entry = (url) => `- {provider: custom, model: spare, base_url: "${url}"}\n`;
    const entries = entry(`http://127.0.0.1:${await freePort()}/v1`) + entry(spare.url);
    home.config(`${model.config}${NO_TITLES}fallback_providers:\n${entries}`);
    const { stdout, stderr } = await ask(home);
    assert.equal(stdout, "From the spare.\n");
    assert.match(stderr, /custom is not answering, so this turn goes on with spare/);
    assert.deepEqual([model.requests.length, spare.requests.length], [1, 2]);
  });
});
