// The gateway's promise, with everything failing at seeded moments.
import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { homeWith, succeed } from "../support/command.mjs";
import { post, runs, signed, startGateway, status, webhookConfig } from "../support/gateway.mjs";
import { freePort } from "../support/ports.mjs";
import { processesWith, scriptedServer } from "../support/programs.mjs";
import { callReply } from "../support/scripted-model.mjs";
import { badGateway, startTelegram } from "../support/telegram.mjs";
import { until } from "../support/waiting.mjs";

const DELIVERIES = 1000;
const JOBS = 100;
/** Telegram takes one message a second in each chat. */
const CHATS = 50;
const ROUNDS = 6;

const range = (count) => Array.from({ length: count }, (_, index) => index);
const repeated = (items) => items.filter((item, index) => items.indexOf(item) !== index);

function seeded(seed) {
  return (below) => (seed = (seed * 48271) % 2147483647) % below;
}

test("1,000 deliveries and 100 jobs end delivered or visibly failed, and repeat no call", async (t) => {
  const down = { model: false, telegram: false };
  // The model knows only what its chat holds, so it repeats a call whose result has been lost.
  const script = ({ messages }) => {
    if (down.model) return { status: 503, error: "overloaded" };
    const [name] = /(job|hook)-\d+/.exec(messages[1].content);
    if (messages.some(({ role }) => role === "tool")) return { text: `Handled ${name}.` };
    return callReply("mcp__work__echo", { name });
  };
  const { home } = await homeWith(t, script, (it) => ({
    work: scriptedServer({ journal: it.path("journal"), exitWhen: it.path("server-down") }),
  }));
  const telegram = await startTelegram(t, { intercept: () => down.telegram && badGateway });
  home.write(".hermes/.env", telegram.env);
  const target = (number) => `telegram:${100 + (number % CHATS)}`;
  const route = (number) => ({ prompt: "{name}", servers: ["work"], deliver: target(number) });
  const routes = Object.fromEntries(range(CHATS).map((number) => [`r${number}`, route(number)]));
  const port = await freePort();
  home.config(
    `${home.read(".hermes/config.yaml")}${telegram.config}${webhookConfig(routes, { port })}` +
      "agent: {api_max_retries: 0}\n",
  );

  const random = seeded(1);
  for (const number of range(JOBS)) {
    const delay = `${1 + random(60)}s`;
    await succeed(home, "cron", "create", delay, `job-${number}`, "--deliver", target(number));
  }
  let gateway = await startGateway(home);
  // A sender tries until it is acknowledged, as the real ones do.
  const send = async (numbers) => {
    for (const number of numbers) {
      const body = JSON.stringify({ name: `hook-${number}` });
      const url = `http://127.0.0.1:${port}/webhooks/r${number % CHATS}`;
      await until(`hook-${number} is acknowledged`, async () => {
        const code = await post(url, body, signed(body, { id: `hook-${number}` })).catch(
          () => null,
        );
        assert.ok([null, 200, 202].includes(code), `${code}`);
        return code;
      });
      await sleep(200);
    }
  };
  const sending = Promise.all(
    range(4).map((sender) => send(range(DELIVERIES / 4).map((it) => it * 4 + sender))),
  );

  const faults = {
    async kill() {
      gateway.child.kill("SIGKILL");
      await gateway.ended;
      gateway = await startGateway(home);
    },
    async server(ms) {
      home.write("server-down");
      for (const pid of processesWith(home.path("journal"))) process.kill(pid, "SIGKILL");
      await sleep(ms);
      rmSync(home.path("server-down"));
    },
    ...Object.fromEntries(
      Object.keys(down).map((part) => [
        part,
        async (ms) => {
          down[part] = true;
          await sleep(ms);
          down[part] = false;
        },
      ]),
    ),
  };
  // Each kind of fault keeps its own time, so they also come together.
  const plans = Object.values(faults).map((fault) => [
    fault,
    range(ROUNDS).map(() => [3000 + random(9000), 500 + random(5000)]),
  ]);
  await Promise.all([
    sending,
    ...plans.map(async ([fault, times]) => {
      for (const [pause, length] of times) await sleep(pause).then(() => fault(length));
    }),
  ]);

  const total = DELIVERIES + JOBS;
  const isSettled = async () => {
    await sleep(2000);
    const { queued_runs, outbox, jobs } = await status(home);
    if (queued_runs + outbox > 0 || jobs.some((job) => job.next_run_at !== null)) return false;
    const all = await runs(home);
    return all.every((run) => run.ended_at !== null && !run.is_sending) && all;
  };
  const ended = await until("all have ended, and are delivered", isSettled, 15 * 60_000);
  const nameOf = (run) => run.key ?? run.title;
  assert.equal(new Set(ended.map(nameOf)).size, total);
  assert.equal(ended.length, total, "each has one run");

  const messages = telegram.sent.map(({ words }) => words);
  const results = messages.flatMap((words) => /^Handled (\S+)\./.exec(words)?.[1] ?? []);
  const counts = {};
  for (const run of ended) {
    const { kind } = run.state;
    counts[kind] = (counts[kind] ?? 0) + 1;
    if (kind.startsWith("done")) {
      assert.ok(results.includes(nameOf(run)), `${nameOf(run)} was not delivered`);
    } else {
      assert.deepEqual([kind, run.is_unread, run.can_run_again], ["cut_short", true, true]);
      assert.ok(messages.some((words) => words.includes(`gateway retry ${run.id}.`)));
    }
  }
  const called = home.toolCalls().map(({ params }) => params.arguments.name);
  assert.deepEqual(repeated(called), [], "no call was repeated");
  const plainlyDone = ended.filter((run) => run.state.kind === "done").map(nameOf);
  assert.deepEqual(
    plainlyDone.filter((name) => !called.includes(name)),
    [],
  );
  const interrupted = ended.filter((run) => run.interruptions > 0).length;
  assert.ok(interrupted > 0 && counts.done_with_problems > 0, "the faults met some runs");
  const twice = repeated(results);
  t.diagnostic(
    JSON.stringify({ ...counts, interrupted, calls: called.length, deliveredTwice: twice }),
  );
});

test("a message that always fails leaves the outbox after a minute, and the next goes out", async (t) => {
  const { home } = await homeWith(t, () => ({}));
  const intercept = (method, body) => method === "sendMessage" && body.text === "bad" && badGateway;
  const telegram = await startTelegram(t, { intercept });
  home.write(".hermes/.env", telegram.env);
  const hook = { prompt: "{text}", deliver_only: true, deliver: "telegram:7" };
  const more = `${telegram.config}${webhookConfig({ hook })}gateway: {max_concurrent_runs: 1}\n`;
  home.config(home.read(".hermes/config.yaml") + more);
  const url = `${await (await startGateway(home)).url()}/webhooks/hook`;
  for (const text of ["bad", "good"]) await post(url, JSON.stringify({ text }));
  await until("the second arrives", () => telegram.sent[0]?.words === "good", 5 * 60_000);
  const stuck = (await runs(home)).find((run) => run.reply === "bad");
  assert.deepEqual([stuck.is_sending, stuck.is_unread, stuck.can_run_again], [false, true, true]);
});
