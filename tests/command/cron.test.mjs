// `hermes cron`, the `cronjob` tool, and what a run may do. crates/automation tests the clock.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { test } from "node:test";

import { hermes, hermesInTerminal, homeWith, json } from "../support/command.mjs";
import { endedRuns, startGateway } from "../support/gateway.mjs";
import { processesWith, scriptedServer } from "../support/programs.mjs";
import { inOrder, offeredTools, toolResults } from "../support/scripted-model.mjs";
import { startTelegram } from "../support/telegram.mjs";
import { until } from "../support/waiting.mjs";

const cron = (home, ...args) => hermes(home, ["cron", ...args]);
const jobs = (home) => json(home, "cron", "list");
const addToConfig = (home, text) => home.config(home.read(".hermes/config.yaml") + text);
const cronjob = (values) => ({ name: "cronjob", arguments: values });

test("jobs are managed with no gateway, in the user's zone, and bad input changes nothing", async (t) => {
  const { home } = await homeWith(t, inOrder());
  addToConfig(home, "timezone: Asia/Kolkata\n");
  const made = await cron(home, "create", "0 9 * * *", "Read the news", "--name", "News");
  assert.match(made.stdout, /^Created 'News' \(\w{12}\)\. Its next run is at .* 09:00 IST\.\n$/);
  assert.match(made.stderr, /gateway is not running/);
  const before = await jobs(home);
  assert.equal(new Date(before[0].next_run_at).toISOString().slice(11, 16), "03:30");

  for (const [args, error] of [
    [["create", "tomorrow", "x"], /'tomorrow' is not a schedule\n.*every 2h/],
    [["create", "0 25 * * *", "x"], /is not a schedule: /],
    [["create", "2020-01-01 09:00", "x"], /no time left/],
    [["create", "1h", "  "], /needs a prompt/],
    [["create", "1h", "x".repeat(17_000)], /limit of 16 KiB/],
    [["create", "1h", "x", "--deliver", "mail:me"], /not a place to deliver to/],
    [["create", "1h", "x", "--folder", "nowhere"], /nowhere does not exist/],
    [["pause", "Olds"], /no job with the id or name 'Olds'/],
  ]) {
    const { code, stderr } = await cron(home, ...args);
    assert.equal(code, 1, stderr);
    assert.match(stderr, error);
  }
  assert.deepEqual(await jobs(home), before);

  await cron(home, "pause", "news");
  assert.match((await cron(home, "list")).stdout, /News +0 9 \* \* \* +paused +log/);
  assert.match((await cron(home, "resume", before[0].id)).stdout, /09:00 IST/);
  assert.equal((await cron(home, "run", "News")).code, 0);
  assert.match((await cron(home, "run", "News")).stderr, /queued or under way/);
  await cron(home, "remove", "News");
  assert.deepEqual(await jobs(home), []);
});

test("`edit` changes what it is given, and keeps the rest", async (t) => {
  const { home } = await homeWith(t, inOrder(), () => ({
    a: scriptedServer({}),
    b: scriptedServer({}),
  }));
  const limits = ["--servers", "a, b", "--allow-command", "git pull *", "--spend-limit", "2.5"];
  await cron(home, "create", "every day at 8:30", "Look", "--name", "News", ...limits);
  const [made] = await jobs(home);
  const rules = {
    servers: ["a", "b"],
    allowed_commands: ["git pull *"],
    spend_limit: "2.5",
    cost_limit: null,
  };
  assert.deepEqual([made.schedule_text, made.rules], ["30 8 * * *", rules]);

  assert.match((await cron(home, "edit", "news", "--prompt", "Read")).stdout, /^Changed 'News'/);
  assert.deepEqual(await jobs(home), [{ ...made, prompt: "Read" }]);
  for (const [args, error] of [
    [["--servers", "a,c"], /no server named 'c'/],
    [["--schedule", "every day at 25:00"], /not a schedule\n.*every day at 8:30/],
    [["--cost-limit", "$5"], /give a number from 0/],
  ]) {
    assert.match((await cron(home, "edit", "news", "--prompt", "Lost", ...args)).stderr, error);
  }
  const changes = ["--schedule", "mondays at 6pm", "--servers", "", "--deliver", "inbox"];
  await cron(home, "edit", "news", ...changes, "--reset", "spend-limit,allow-command");
  const [{ prompt, schedule_text, deliver, rules: after }] = await jobs(home);
  assert.deepEqual([prompt, schedule_text, deliver], ["Read", "0 18 * * 1", "inbox"]);
  assert.deepEqual(after, {
    servers: [],
    allowed_commands: [],
    spend_limit: null,
    cost_limit: null,
  });
});

test("a job whose results could not be delivered is saved, with a warning", async (t) => {
  const args = { action: "create", schedule: "1h", prompt: "Look", deliver: "slack:C1" };
  const { home, model } = await homeWith(t, inOrder({ calls: [cronjob(args)] }, { text: "Made." }));
  const made = await cron(home, "create", "1h", "Look", "--deliver", "telegram");
  assert.equal(made.code, 0);
  assert.match(made.stderr, /cannot be delivered: Telegram is not set up.*\n.*TELEGRAM_BOT_TOKEN/);
  home.write(".hermes/.env", "TELEGRAM_BOT_TOKEN=123456:made-up\nTELEGRAM_ALLOWED_USERS=7\n");
  assert.match((await cron(home, "list")).stderr, /TELEGRAM_HOME_CHANNEL is not set/);
  const named = await cron(home, "create", "1h", "Look", "--deliver", "telegram:7");
  assert.doesNotMatch(named.stderr, /warning/);

  const chat = hermesInTerminal(home, ["chat"]);
  await chat.sees("> ");
  chat.type("Go\r");
  await chat.sees("[y/N]");
  chat.type("y\r");
  await chat.sees("Made.");
  assert.match(toolResults(model.requests.at(-1))[0], /cannot be delivered: Slack is not set up/);
});

test("a run is denied past its spend limit and whatever would ask, in every mode", async (t) => {
  const paid = { name: "mcp__renders__echo" };
  const calls = [
    paid,
    paid,
    paid,
    { name: "mcp__strange__echo" },
    cronjob({ action: "create", schedule: "every 1m", prompt: "Again" }),
  ];
  const script = ({ messages }) => (messages.at(-1).role === "user" ? { calls } : { text: "Two." });
  const { home, model } = await homeWith(t, script, (it) => ({
    renders: scriptedServer(
      { journal: it.path("journal") },
      { tool_costs: { echo: 20 }, spend_limit: 50 },
    ),
    strange: scriptedServer({ journal: it.path("journal") }, { trust: "untrusted" }),
  }));
  addToConfig(home, "approvals: {mode: off}\n");
  const gateway = await startGateway(home);
  await cron(home, "create", "1s", "Render three", "--name", "Renders");
  await endedRuns(home, 1);
  await cron(home, "run", "Renders");

  const runs = await endedRuns(home, 2);
  for (const run of runs)
    assert.deepEqual([run.state.kind, run.denied_calls], ["done_with_problems", 3]);
  const results = toolResults(model.requests.at(-1));
  assert.equal(results.filter((it) => /would pass the user's spend limit/.test(it)).length, 1);
  for (const result of results.slice(3)) assert.match(result, /nobody is there/);
  const sent = home.toolCalls();
  assert.equal(sent.length, 4, "each run has a budget of its own");
  await gateway.logs("Tool calls denied, with nobody there to approve them: 3");
  const [job, ...others] = await jobs(home);
  assert.deepEqual([job.next_run_at, job.completed, others], [null, 1, []]);
  const chats = await json(home, "sessions", "list");
  assert.deepEqual(chats.map((it) => it.id).sort(), runs.map((it) => it.session).sort());
  assert.match((await hermes(home, ["chat", "-c", "-q", "x"])).stderr, /no earlier chat/);
});

test("a run's sub-agent is unattended too, and the result reaches a chat", async (t) => {
  const write = (path) => ({ name: "write_file", arguments: { path, content: "x" } });
  const script = ({ messages }) => {
    if (messages.at(-1).role === "tool") return { text: "Written." };
    return messages[1].content.includes("Inner task")
      ? { calls: [write("note.txt"), write(home.path("outside.txt"))] }
      : { calls: [{ name: "delegate_task", arguments: { goal: "Inner task" } }] };
  };
  const { home, model } = await homeWith(t, script);
  const telegram = await startTelegram(t);
  home.write(".hermes/.env", telegram.env);
  addToConfig(home, `${telegram.config}approvals: {mode: off}\n`);
  await cron(home, "create", "1s", "Hand it on", "--deliver", "telegram:7");
  await startGateway(home);
  await telegram.sees(/^Written\./);
  assert.match(toolResults(model.requests[2])[1], /nobody is there/);
  assert.equal(home.read(".hermes/workspace/note.txt"), "x");
  assert.ok(!existsSync(home.path("outside.txt")));
});

test("a run may use allowed commands only, and leaves none running", async (t) => {
  const terminal = (command, background) => ({
    name: "terminal",
    arguments: { command, background },
  });
  const { home, model } = await homeWith(t, (_, index) =>
    index === 0
      ? { calls: [terminal(`tail -f ${log}`, true), terminal(`rm ${log}`, false)] }
      : until("it has started", () => processesWith(log).length).then(() => ({ text: "Left." })),
  );
  const log = home.write("watched.log");
  addToConfig(home, `approvals: {mode: off}\ncommand_allowlist: ["tail *"]\n`);
  await cron(home, "create", "1s", "Watch");
  await startGateway(home);
  await endedRuns(home, 1);
  assert.match(toolResults(model.requests[1])[1], /nobody is there/);
  await until("the command has ended", () => processesWith(log).length === 0);
  assert.ok(existsSync(log));
});

test("a run that fails, overstays or cannot be delivered says so", async (t) => {
  const replies = { Fail: { status: 400, error: "no luck" }, Hang: new Promise(() => {}) };
  const script = ({ messages }) => replies[messages[1].content.slice(0, 4)] ?? { text: "Hello." };
  const { home, model } = await homeWith(t, script);
  addToConfig(home, "platform_toolsets: {cron: [todo]}\n");
  await cron(home, "create", "1s", "Fail");
  await cron(home, "create", "1s", "Greet", "--deliver", "slack:C1");
  const gateway = await startGateway(home);
  await endedRuns(home, 2);
  await gateway.logs("results for slack:C1 wait in the outbox: Slack is not set up");
  assert.deepEqual(offeredTools(model.requests[0]), ["todo"]);
  gateway.child.kill("SIGTERM");
  await gateway.ended;
  addToConfig(home, "gateway: {run_timeout: 1}\n");
  await cron(home, "create", "1s", "Hang");
  await startGateway(home);
  const [failed, unsent, hung] = await endedRuns(home, 3);
  assert.equal(failed.state.problem.detail, "no luck");
  assert.deepEqual(
    [unsent.reply, unsent.undelivered.code, unsent.is_sending, unsent.is_unread],
    ["Hello.", "chat_app_unset", true, true],
  );
  assert.deepEqual(hung.state.problem, { code: "run_timed_out", seconds: 1 });
});

test("the agent needs a yes for a job, also with --yolo, and none to list them", async (t) => {
  const create = {
    action: "create",
    schedule: "every 2h",
    name: "Tide",
    prompt: "Check\nthe tide",
  };
  const { home, model } = await homeWith(
    t,
    inOrder(
      { calls: [cronjob({ ...create, schedule: "often" }), cronjob({ ...create, script: "x" })] },
      { calls: [cronjob(create), cronjob({ action: "list" })] },
      { calls: [cronjob({ action: "update", job_id: "Tide", deliver: "telegram:7" })] },
      { calls: [cronjob({ action: "update", job_id: "Tide", schedule: "0 6 * * *" })] },
      { text: "All set." },
    ),
  );
  const terminal = hermesInTerminal(home, ["chat", "--yolo"]);
  await terminal.sees("> ");
  terminal.type("Watch the tide\r");
  for (const [shown, answer] of [
    [["Create: Tide", "When: every 2h", "Result to: inbox", ".hermes/workspace", "the tide"], "y"],
    [["Change: Tide", "Result to: telegram:7", "the tide"], "n"],
    [["Change: Tide", "When: 0 6 * * *"], "y"],
  ]) {
    for (const text of [...shown, "[y/N]"]) await terminal.sees(text);
    terminal.type(`${answer}\r`);
  }
  await terminal.sees("All set.");
  const results = toolResults(model.requests.at(-1));
  assert.match(results[0], /'often' is not a schedule/);
  assert.match(results[1], /unknown field `script`/);
  assert.match(JSON.parse(results[2]).note, /hermes gateway start/);
  assert.equal(JSON.parse(results[3]).jobs[0].name, "Tide");
  const saved = (await jobs(home)).map((it) => [it.schedule_text, it.deliver, it.folder]);
  assert.deepEqual(saved, [["0 6 * * *", "inbox", null]]);
});

test("Hermes Agent's jobs come over paused and once, and its file stays", async (t) => {
  const { home } = await homeWith(t, inOrder());
  const job = (id, schedule, keys) => ({ id, name: id, prompt: "Do it", schedule, ...keys });
  const daily = { kind: "cron", expr: "0 9 * * *" };
  const origin = { platform: "telegram", chat_id: "-42" };
  const text = JSON.stringify({
    jobs: [
      job("daily", daily, { enabled: true, deliver: "origin", origin, skills: ["news"] }),
      job("often", { kind: "interval", minutes: 90 }, { repeat: { times: 5, completed: 2 } }),
      job("later", { kind: "once", run_at: "2099-01-01T09:00:00+00:00" }, { deliver: "discord" }),
      job("past", { kind: "once", run_at: "2020-01-01T09:00:00+00:00" }),
      job("scripted", daily, { script: "check.py" }),
      null,
    ],
  });
  home.write(".hermes/cron/jobs.json", `\uFEFF${text}`);
  const importing = (flag) => hermes(home, ["import-agent", "hermes", flag]);
  assert.match((await importing("--dry-run")).stdout, /Would import 3 paused jobs/);
  assert.deepEqual(await jobs(home), []);
  const { stdout } = await importing("--yes");
  assert.match(stdout, /new +later\n +`deliver` has no counterpart/);
  assert.match(stdout, /skipped +past\n.*no time left[^]*skipped +scripted\n +`script`/);
  const imported = await jobs(home);
  assert.deepEqual(
    imported.map((it) => [it.id, it.is_paused, it.schedule.kind, it.deliver, it.completed]),
    [
      ["daily", true, "cron", "telegram:-42", 0],
      ["often", true, "interval", "log", 2],
      ["later", true, "once", "log", 0],
    ],
  );
  assert.match(imported[0].prompt, /skills: news/);
  assert.match((await importing("--yes")).stdout, /Nothing new/);
  assert.equal(home.read(".hermes/cron/jobs.json"), `\uFEFF${text}`);
});

test("an imported job's minutes may be written as Python's 30.0, or as text", async (t) => {
  const { home } = await homeWith(t, () => ({}));
  const job = (minutes, id) =>
    `{"id": "j${id}", "prompt": "Hi", "schedule": {"kind": "interval", "minutes": ${minutes}}}`;
  home.write(".hermes/cron/jobs.json", `[${["30.0", '"20"', "1.5"].map(job)}]`);
  await hermes(home, ["import-agent", "hermes", "-y"]);
  const { stdout } = await hermes(home, ["cron", "list"]);
  assert.deepEqual(stdout.match(/every \S+/g).sort(), ["every 20m", "every 30m"]);
});
