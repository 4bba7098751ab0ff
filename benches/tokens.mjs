// What a user pays for: the tokens of batch tasks with and without scripts, and of a first request.
import assert from "node:assert/strict";

import { start } from "../tests/support/command.mjs";
import { serversConfig } from "../tests/support/programs.mjs";
import { offeredTools, startModel, toolResults } from "../tests/support/scripted-model.mjs";
import { hermesAgent, ours } from "./peers.mjs";
import { HERMES_AGENT_VERSION, installPeers } from "./peers/install.mjs";
import { benchHome, release } from "./support.mjs";
import { TASKS } from "./tokens/tasks.mjs";
import { installServers } from "./tool-search/servers.mjs";
import {
  fixedTokens,
  installTokenizer,
  messageTokens,
  requestTokens,
  sum,
} from "./tokens/tokenizer.mjs";

const NO_TITLE = "auxiliary: {title_generation: {enabled: false}}\n";
const NO_SCRIPTS = "agent: {disabled_toolsets: [code_execution]}\n";

export function install(parts) {
  installTokenizer();
  if (parts.includes("run-script")) installServers();
  if (parts.includes("first-request")) installPeers();
}

/** Runs the command that `setUp(home, model)` returns, and resolves with the model's requests. */
async function requestsOf(reply, setUp) {
  const [home, model] = [benchHome(), await startModel(reply)];
  try {
    const [program, ...args] = setUp(home, model);
    const running = start(home, program, args);
    running.child.stdin.end();
    const { code, stdout, stderr } = await running.ended;
    assert.equal(code, 0, stdout + stderr);
    return model.requests;
  } finally {
    model.close();
    await home.close();
  }
}

/** All that one side of a task is sent and writes, and how much of that is the prompt and tools. */
async function costOf(makeTask, side) {
  let task, steps, answer;
  let resultsSeen = 0;
  const reply = (request) => {
    const results = toolResults(request).slice(resultsSeen);
    resultsSeen += results.length;
    const { done, value } = steps.next(results);
    if (!done) return { calls: value };
    answer = value;
    return { text: JSON.stringify(answer) };
  };
  const requests = await requestsOf(reply, (home, model) => {
    task = makeTask(home);
    steps = task[side]();
    const toolsets = side === "direct" ? NO_SCRIPTS : "";
    home.config(model.config + NO_TITLE + toolsets + serversConfig(task.servers));
    return [release("hermes"), "chat", "-q", task.question];
  });
  assert.deepEqual(answer, task.expected, `${side}: ${task.question}`);
  const replies = requests.at(-1).messages.filter(({ role }) => role === "assistant");
  const written = sum([...replies, { content: JSON.stringify(answer) }].map(messageTokens));
  return { all: sum(requests.map(requestTokens)) + written, fixed: sum(requests.map(fixedTokens)) };
}

export async function measureScripts() {
  const costs = [];
  for (const [name, task] of Object.entries(TASKS)) {
    costs.push({
      name,
      script: await costOf(task, "script"),
      direct: await costOf(task, "direct"),
    });
  }
  const row = (work, tasks, count, maxRatio) => {
    const [ours, theirs] = ["script", "direct"].map((it) => sum(tasks.map((of) => count(of[it]))));
    return { work, baseline: "By direct calls", unit: "tokens", ours, theirs, maxRatio };
  };
  const all = (cost) => cost.all;
  return [
    row("Five batch tasks, by script", costs, all, 0.1),
    row("The same, without the system prompt and the tools", costs, (it) => it.all - it.fixed),
    ...costs.map((cost) => row(`By script: ${cost.name}`, [cost], all)),
  ];
}

export async function measureFirstRequest() {
  const firstOf = async (side) => {
    const setUp = (home, model) => side(home, { config: () => model.config + NO_TITLE })[0];
    const requests = await requestsOf(() => ({ text: "Fine." }), setUp);
    return requests.find(({ tools }) => tools);
  };
  const [own, theirs] = [await firstOf(ours("chat_completions")), await firstOf(hermesAgent)];
  assert.match(offeredTools(own).join(), /run_script.*weather/);
  assert.match(offeredTools(theirs).join(), /weather/);
  const baseline = `hermes-agent ${HERMES_AGENT_VERSION}`;
  const work = "The first request, with the default tools and one server";
  const row = (unit, size) => ({ work, baseline, unit, ours: size(own), theirs: size(theirs) });
  const bytes = (request) => Buffer.byteLength(JSON.stringify(request));
  return [row("tokens", requestTokens), row("bytes", bytes)].map((it) => ({
    ...it,
    maxRatio: 0.22,
  }));
}
