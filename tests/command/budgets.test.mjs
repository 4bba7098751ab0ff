import assert from "node:assert/strict";
import { test } from "node:test";

import { hermes, hermesInTerminal, homeWith } from "../support/command.mjs";
import { scriptedServer, serversConfig } from "../support/programs.mjs";
import { toolResults } from "../support/scripted-model.mjs";
import { until } from "../support/waiting.mjs";

const TOOLS = ["create_image", "animate", "get_status", "ask"].map((name) => ({ name }));
const COSTS = {
  create_image: 20,
  animate: { credits: [5, 20], note: "per animation" },
  get_status: 0,
};

const renders = (keys, options) => (home) => ({
  renders: scriptedServer(
    { tools: TOOLS, journal: home.path("journal"), ...options },
    { tool_costs: COSTS, ...keys },
  ),
});

/** Calls the tools that the user's message lists, all in one reply. */
function callsNamedTools({ messages }) {
  const { role, content } = messages.at(-1);
  if (role !== "user") return { text: "Finished." };
  return { calls: content.split(" ").map((name) => ({ name: `mcp__renders__${name}` })) };
}

const report = async (home) => JSON.parse((await hermes(home, ["budget", "--json"])).stdout);

async function chatIn(home, args = []) {
  const terminal = hermesInTerminal(home, ["chat", ...args]);
  // Returns once the servers have settled.
  await terminal.sees("> ");
  terminal.type("/reload-mcp\r");
  await terminal.sees("[y/N]");
  terminal.type("y\r");
  await terminal.sees("Nothing changed.");
  const after = async (prompt, line) => {
    await terminal.sees(prompt);
    terminal.type(`${line}\r`);
  };
  return { ...terminal, after, send: (line) => after("> ", line) };
}

test("a terminal says the price, remembers a yes, and asks again at the limit", async (t) => {
  const { home, model } = await homeWith(
    t,
    callsNamedTools,
    renders({ trust: "untrusted", spend_limit: 100 }),
  );
  const chat = await chatIn(home);
  await chat.send("create_image create_image");
  await chat.sees("Costs about 20 credits.");
  await chat.after("[y/c/always/N]", "c");
  await chat.sees("Finished.");

  await chat.send("animate");
  await chat.sees("Costs 5-20 credits (per animation).");
  await chat.sees("This chat has used about 40 credits on 'renders' (limit 100).");
  await chat.after("[y/c/always/N]", "too dear, use a still");
  await chat.sees("Finished.");
  assert.match(toolResults(model.requests.at(-1)).at(-1), /denied .* said: too dear, use a still/);

  await chat.send("/yolo");
  await chat.send("animate animate animate animate get_status");
  await chat.sees("This chat has used about 100 credits on 'renders' (limit 100).");
  await chat.after("Allow it once? [y/N]", "always");
  await chat.sees("each call needs a yes of its own");
  await chat.after("[y/N]", "y");
  await chat.sees("Finished.");
  await chat.send("create_image");
  await chat.after("Allow it once? [y/N]", "");
  await chat.sees("Finished.");
  await chat.send("/budget");
  await chat.sees("120 of 100 credits");

  await chat.send("/new");
  await chat.send("animate");
  await chat.after("Costs 5-20 credits (per animation).\r\ny once", "always");
  await chat.sees("Finished.");
  await chat.send("/quit");
  assert.equal((await chat.ended).code, 0);
  assert.equal(home.calledTools().filter((name) => name !== "get_status").length, 7);
  assert.match(home.read(".hermes/config.yaml"), /always_allow\W+animate/);

  const [{ total, calls, by_tool, by_chat }] = (await report(home)).spending;
  assert.deepEqual([total, calls], ["140", 7]);
  assert.deepEqual(
    by_tool.map(({ of, amount }) => [of.name, amount]),
    [
      ["animate", "100"],
      ["create_image", "40"],
    ],
  );
  assert.deepEqual(
    by_chat.map(({ amount }) => amount),
    ["120", "20"],
  );
  assert.match((await hermes(home, ["budget"])).stdout, /140 credits in 7 calls/);
});

test("with nobody there, --yolo and mode off skip the approval and never the limit", async (t) => {
  const servers = renders({ trust: "untrusted", spend_limit: 40 });
  const { home, model } = await homeWith(t, callsNamedTools, servers);
  const order = ["chat", "-q", "animate animate animate get_status"];
  await hermes(home, order);
  assert.deepEqual(home.calledTools(), []);

  await hermes(home, ["--yolo", ...order]);
  assert.deepEqual(home.calledTools(), ["animate", "animate", "get_status"]);
  assert.match(toolResults(model.requests.at(-1))[2], /spend limit.*Do not retry/);

  await hermes(home, ["config", "set", "approvals.mode", "off"]);
  const callsAfter = async (...args) => (await hermes(home, args)) && home.calledTools().length;
  assert.equal(await callsAfter(...order, "-c"), 4, "the chat's total outlasts a restart");
  const reset = (env) => hermes(home, ["chat", "-c", "-q", "/budget reset"], { env });
  assert.match((await reset({ HERMES_JOB: "1" })).stderr, /only a person/);
  await reset();
  assert.equal(await callsAfter(...order, "-c"), 7);
  assert.equal((await report(home)).meters[0].used.day, "80");
  await hermes(home, ["config", "set", "budgets.reset_on_restart", "true"]);
  assert.equal(await callsAfter(...order, "-c"), 10);
});

test("processes that run at once cannot pass a daily limit together", async (t) => {
  const count = 4;
  const waiting = [];
  // Every process gets its reply at the same moment.
  const together = async (request) => {
    if (request.messages.at(-1).role === "user") {
      await new Promise((go) => waiting.push(go) === count && waiting.forEach((it) => it()));
    }
    return callsNamedTools(request);
  };
  const keys = { daily_spend_limit: 140, supports_parallel_tool_calls: true };
  const { home } = await homeWith(t, together, renders(keys));
  // Noon, so that no midnight falls inside the test.
  const env = { TZ: `TEST${new Date().getUTCHours() - 12}` };
  const order = ["chat", "-q", Array(6).fill("create_image").join(" ")];
  const runs = await Promise.all(Array.from({ length: count }, () => hermes(home, order, { env })));
  assert.deepEqual(
    runs.map(({ code }) => code),
    Array(count).fill(0),
  );
  assert.equal(home.calledTools().length, 7);

  const byHand = await hermes(home, ["mcp", "call", "renders", "animate"], { env });
  assert.equal(byHand.code, 1);
  assert.match(byHand.stderr, /spend limit/);
  assert.equal((await hermes(home, ["mcp", "call", "renders", "get_status"], { env })).code, 0);
  const { meters } = JSON.parse((await hermes(home, ["budget", "--json"], { env })).stdout);
  assert.deepEqual(meters[0].used, { chat: "0", day: "140", month: "140" });
});

test("a call is booked once however many rounds it takes, and before it is sent", async (t) => {
  const keys = { tool_costs: { ask: 0.25, crash: 2 }, cost_unit: "dollars" };
  const options = { stateless: true, tools: [{ name: "ask" }, { name: "crash" }] };
  const { home } = await homeWith(t, callsNamedTools, renders(keys, options));
  const request = {
    method: "elicitation/create",
    params: { message: "?", requestedSchema: { type: "object", properties: {} } },
  };
  const call = await hermes(home, [
    "mcp",
    "call",
    "renders",
    "ask",
    JSON.stringify({ request }),
    "--json",
  ]);
  assert.deepEqual(JSON.parse(call.stdout).charge, { amount: "0.25", unit: "dollars" });
  await hermes(home, ["mcp", "call", "renders", "crash"]);
  assert.deepEqual(home.calledTools(), ["ask", "ask", "crash"]);
  const [{ total, by_chat }] = (await report(home)).spending;
  assert.deepEqual(
    [total, by_chat],
    ["2.25", [{ of: { kind: "by_hand" }, amount: "2.25", calls: 2 }]],
  );
});

test("mistakes about money are loud on stderr", async (t) => {
  const tool_costs = {
    mcp__renders__animate: 1,
    mcp_renders_create_image: 1,
    get_staus: 1,
    zzz: 1,
  };
  const { home } = await homeWith(
    t,
    () => ({ text: "Hello." }),
    (home) => ({
      ...renders({ tool_costs })(home),
      broken: scriptedServer({ journal: home.path("broken") }, { tool_costs: { echo: [9, 1] } }),
    }),
  );
  const { code, stderr } = await hermes(home, ["chat", "-q", "hi"]);
  assert.equal(code, 0);
  assert.match(stderr, /broken: `tool_costs.echo` must be a number from 0 up, or a range/);
  assert.deepEqual(home.journal("broken"), []);
  assert.match(
    stderr,
    /'mcp__renders__animate', which the server does not offer; did you mean 'animate'\?/,
  );
  assert.match(stderr, /'mcp_renders_create_image'.*did you mean 'create_image'\?/);
  assert.match(stderr, /'get_staus'.*did you mean 'get_status'\?/);
  assert.match(stderr, /'zzz', which the server does not offer\n/);
});

test("an approval that times out is denied, and a chat's model cap asks for each request", async (t) => {
  const { home, model } = await homeWith(t, callsNamedTools);
  // The scripted model writes 20 tokens a reply, so each costs $1.
  const prices = "model_prices: {scripted: {input: 0, output: 50000}}\n";
  const servers = serversConfig(renders({ tools: { ask: "animate" } })(home));
  home.config(
    `${model.config}${servers}${prices}agent: {chat_cost_limit: 2.5}\napprovals: {timeout: 1}\n`,
  );
  const chat = await chatIn(home);
  await chat.send("animate");
  await chat.sees("[y/c/always/N]");
  await until("the turn has gone on", () => model.requests.length === 2);
  assert.match(toolResults(model.requests[1])[0], /did not answer in time/);
  chat.type("y\r");
  await chat.sees("the question expired");
  assert.deepEqual(home.calledTools(), []);

  await hermes(home, ["config", "set", "approvals.timeout", "0"]);
  await chat.send("/reload-mcp");
  await chat.after("[y/N]", "y");
  await chat.send("get_status");
  await chat.sees("This chat has used about $2 of the model (limit $2.5).");
  await chat.after("[y/N]", "y");
  await chat.sees("used about $3 of the model");
  await chat.after("[y/N]", "n");
  await chat.sees("its limit is $2.5");
  await chat.send("/quit");
  await chat.ended;

  const unattended = await hermes(home, ["chat", "-c", "--yolo", "-q", "get_status"]);
  assert.equal(unattended.code, 1);
  assert.equal(model.requests.length, 3);
  assert.equal((await report(home)).chats[0].usage.cost, "3");
});

test("a server that is renamed in a text editor keeps its totals, and another gets none", async (t) => {
  const { home, model } = await homeWith(t, callsNamedTools);
  const paid = (daily_spend_limit, options) =>
    renders({ daily_spend_limit }, options)(home).renders;
  const call = async (servers, name) => {
    home.config(model.config + serversConfig(servers));
    return (await hermes(home, ["mcp", "call", name, "create_image"])).code === 0;
  };
  const totals = async () => (await report(home)).meters.map((it) => `${it.server} ${it.used.day}`);
  assert.ok(await call({ first: paid(30), twin: paid(30) }, "first"));
  assert.ok(!(await call({ twin: paid(30), second: paid(30) }, "second")));
  assert.deepEqual((await totals()).sort(), ["second 20", "twin 0"]);

  const twin = paid(30);
  assert.ok(!(await call({ twin, new_limit: paid(35) }, "new_limit")));
  assert.ok(await call({ twin, unrelated: paid(35, { version: 3 }) }, "unrelated"));
});
