import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { test } from "node:test";

import { hermes, hermesInTerminal, homeWith } from "../support/command.mjs";
import { scriptedServer } from "../support/programs.mjs";
import { inOrder, offeredTools, serverTools, toolResults } from "../support/scripted-model.mjs";

const STAND_INS = ["tool_call", "tool_describe", "tool_search"];
const ALWAYS = "{enabled: on}";
const DONE = { text: "Finished." };

const range = (count) => Array.from({ length: count }, (_, index) => index);
const relayed = (name, args = {}) => ({ name: "tool_call", arguments: { name, arguments: args } });
const search = (query, more) => ({ name: "tool_search", arguments: { query, ...more } });
const describe = (name) => ({ name: "tool_describe", arguments: { name } });
const namesIn = (result) => result.split("\n").map((line) => line.split("(")[0]);
const journaled = (home, options, keys) =>
  scriptedServer({ journal: home.path("journal"), ...options }, keys);
const logged = (home, method) => home.journal("journal").filter((it) => it.method === method);

function setSearch(home, block) {
  const rest = home.read(".hermes/config.yaml").replace(/^tools: .*\n/m, "");
  home.config(`${rest}tools: {tool_search: ${block}}\n`);
}

async function chat(home, ...more) {
  const ended = await hermes(home, ["chat", "-q", "Go", ...more]);
  assert.equal(ended.stdout.trim(), DONE.text, ended.stderr);
  return ended;
}

/** One listener that is a server of its own under each path. A call answers with its address. */
async function serveMany(t, tools) {
  const server = createServer(async (request, response) => {
    if (request.method !== "POST") return response.writeHead(405).end();
    const { id, method, params } = await json(request);
    if (id === undefined) return response.writeHead(202).end();
    const serverInfo = { name: "many", version: "1" };
    const result = {
      initialize: { protocolVersion: "2025-06-18", capabilities: { tools: {} }, serverInfo },
      "tools/list": { tools },
      "tools/call": { content: [{ type: "text", text: `${request.url}/${params?.name}` }] },
    }[method];
    response.writeHead(200, { "content-type": "application/json" });
    return response.end(JSON.stringify({ jsonrpc: "2.0", id, result: result ?? {} }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

test("1,000 tools on 50 servers take under 5% of their list, and each is found and called", async (t) => {
  // Some 700 bytes each, the median of the published tools in tests/full.
  const field = { type: "string", description: "Picks what to work on, by its id or its name." };
  const properties = Object.fromEntries(range(5).map((n) => [`field_${n}`, field]));
  const tools = ["invoice", "customer", "shipment", "warehouse", "refund"].flatMap((noun) =>
    ["create", "archive", "approve", "export"].map((verb) => ({
      name: `${verb}_${noun}`,
      description: `Will ${verb} one ${noun}. ${"It reports the outcome as text. ".repeat(6)}`,
      inputSchema: { type: "object", properties },
    })),
  );
  const origin = await serveMany(t, tools);
  const servers = range(50).map((n) => `shop${n}`);
  // It knows nothing but what it is told: the servers by the description, their tools by searching.
  const script = (request, index) => {
    if (!offeredTools(request).includes("tool_search") || index > 5) return DONE;
    const listed = request.tools.at(-1).function.description.match(/^\w+(?= \(20\): )/gm);
    if (index === 0) return { calls: listed.map((server) => search(server)) };
    const found = toolResults(request).slice(0, 50).flatMap(namesIn);
    return { calls: found.slice((index - 1) * 200, index * 200).map((name) => relayed(name)) };
  };
  const { home, model } = await homeWith(t, script, () =>
    Object.fromEntries(servers.map((name) => [name, { url: `${origin}/${name}` }])),
  );
  await chat(home);
  const everyTool = servers.flatMap((server) => tools.map(({ name }) => `/${server}/${name}`));
  assert.deepEqual(toolResults(model.requests.at(-1)).slice(50).sort(), everyTool.sort());

  setSearch(home, "{enabled: off, max_tools: 0}");
  await chat(home);
  const searching = model.requests[0];
  const whole = model.requests.at(-1);
  assert.deepEqual([serverTools(searching).length, serverTools(whole).length], [0, 1000]);
  const [small, large] = [searching, whole].map(({ tools }) => JSON.stringify(tools).length);
  t.diagnostic(`Tool text, built-in tools included: ${small} of ${large} bytes`);
  assert.ok(small < 0.05 * large);
});

test("with more tools than the provider takes, ours counted, every tool is still reachable", async (t) => {
  const script = (request) => {
    if (request.tools.length > 128) return { status: 400, error: "too many tools" };
    const isFirst = request.messages.at(-1).role === "user";
    if (!isFirst || serverTools(request).length > 0) return DONE;
    return { calls: range(count).map((n) => relayed(`mcp__s__t${n}`)) };
  };
  const { home, model } = await homeWith(t, script, (home) => ({
    s: journaled(home, { toolsIn: home.path("tools.json") }),
  }));
  let count;
  const chatWith = async (tools) => {
    count = tools;
    home.write("tools.json", JSON.stringify(range(count).map((n) => ({ name: `t${n}` }))));
    await chat(home);
    return offeredTools(model.requests.at(-1));
  };
  // Even for a user who wants no search.
  setSearch(home, "{enabled: off}");
  const builtIn = (await chatWith(1)).length - 1;
  assert.equal((await chatWith(128 - builtIn)).length, 128);
  assert.deepEqual((await chatWith(129 - builtIn)).slice(builtIn), STAND_INS);
  assert.deepEqual(
    logged(home, "tools/call").map(({ params }) => params.name),
    range(count).map((n) => `t${n}`),
  );
});

test("search begins where the tools pass threshold_pct of the window", async (t) => {
  // About 3,000 tokens, in a window of 200,000.
  const tools = range(6).map((n) => ({ name: `t${n}`, description: "word ".repeat(400) }));
  const { home, model } = await homeWith(
    t,
    () => DONE,
    () => ({ s: scriptedServer({ tools }) }),
  );
  for (const [block, listed] of [
    ["{}", 6],
    ["{threshold_pct: 1.6}", 6],
    ["{threshold_pct: 1.4}", 0],
    ["{threshold_pct: 1.4, enabled: off}", 6],
  ]) {
    setSearch(home, block);
    await chat(home);
    assert.equal(serverTools(model.requests.at(-1)).length, listed, block);
  }
});

test("one server's tools stay listed in a small window, and those of several are searched", async (t) => {
  const { home, model } = await homeWith(
    t,
    () => DONE,
    (home) => ({ s: scriptedServer({ toolsIn: home.path("tools.json") }) }),
  );
  home.config(
    home
      .read(".hermes/config.yaml")
      .replace(model.config, `${model.config}  context_length: 16000\n`),
  );
  // Each tool is about 500 tokens, and a tenth of the window is 1,600.
  for (const [count, listed] of [
    [6, 6],
    [10, 0],
  ]) {
    const tools = range(count).map((n) => ({ name: `t${n}`, description: "word ".repeat(400) }));
    home.write("tools.json", JSON.stringify(tools));
    await chat(home);
    assert.equal(serverTools(model.requests.at(-1)).length, listed);
  }
});

test("the gate and the chat see the real tool, and the model keeps its own words", async (t) => {
  const schema = { type: "object", properties: { count: { type: "integer" } } };
  const tools = ["paid", "hidden", "asks"].map((name) => ({ name, description: "Does work." }));
  tools.push({ name: "echo", inputSchema: schema });
  const raw = (text) => ({ name: "tool_call", arguments: text });
  const calls = [
    raw('{ "arguments": {"count": "5", "id": 9007199254740993},  "name": "mcp__s__echo" }'),
    relayed("mcp__s__echo", '{"count": 1}'),
    raw('{"name": "mcp__s__echo", "arguments": {"id": 123456789012345678901234567890}}'),
    raw('{"name": "mcp__s__echo", "count": 2}'),
    relayed("mcp__s__echo", [1]),
    relayed("tool_call", { name: "mcp__s__echo" }),
    relayed("mcp__s__paid"),
    relayed("mcp__s__paid"),
    relayed("mcp__s__asks"),
    relayed("mcp__s__hidden"),
    describe("mcp__s__hidden"),
    describe("mcp__s__echo"),
    search("work"),
    search(" "),
  ];
  const keys = {
    tool_costs: { paid: 6 },
    spend_limit: 10,
    tools: { exclude: "hidden", ask: "asks" },
  };
  const { home, model } = await homeWith(t, inOrder({ calls }, DONE, DONE), (home) => ({
    s: journaled(home, { tools }, keys),
  }));
  setSearch(home, ALWAYS);
  await chat(home);
  const results = toolResults(model.requests[1]);
  [
    /^{"count":5,"id":9007199254740993}$/,
    /^{"count":1}$/,
    /does not fit in 64 bits/,
    /Put the tool's own arguments inside `arguments`/,
    /must be a JSON object/,
    /no tool named tool_call/,
    /^called paid$/,
    /would pass the user's spend limit/,
    /needs the user's approval/,
    /^Not run: no tool named mcp__s__hidden is available/,
    /^Not run: no tool named mcp__s__hidden is available/,
    /"count":{"type":"integer"}/,
    /^mcp__s__paid\(\): Does work.\nmcp__s__asks\(\): Does work.$/,
    /`query` takes 1 to 1000 characters/,
  ].forEach((pattern, index) => assert.match(results[index], pattern));
  const received = logged(home, "tools/call").map(({ params }) => params.name);
  assert.deepEqual(received, ["echo", "echo", "paid"]);

  // Another process, from what was saved.
  await chat(home, "-c");
  const written = ({ name, arguments: it }) => [
    name,
    typeof it === "string" ? it : JSON.stringify(it),
  ];
  const sentBack = model.requests[2].messages[2].tool_calls.map((call) => written(call.function));
  assert.deepEqual(sentBack, calls.map(written));
  for (const index of [1, 2]) {
    const [before, after] = model.requests.slice(index - 1);
    assert.equal(JSON.stringify(after.tools), JSON.stringify(before.tools));
    assert.ok(
      JSON.stringify(after.messages).startsWith(JSON.stringify(before.messages).slice(0, -1)),
    );
  }

  const [{ id }] = JSON.parse((await hermes(home, ["sessions", "list", "--json"])).stdout);
  const { stdout } = await hermes(home, ["sessions", "export", id]);
  assert.ok(stdout.includes('echo:\n\n```json\n{"count": "5", "id": 9007199254740993}\n'), stdout);
});

test("any arguments pass through tool_call unchanged, as an object or as a string", async (t) => {
  let seed = 9;
  const pick = (items) => items[(seed = (seed * 48271) % 2147483647) % items.length];
  const words = ["name", "arguments", '"', "\\", "}", "\n", "名", "😀", "", '{"name":1}'];
  const object = (depth) =>
    Object.fromEntries(range(pick([0, 1, 3])).map(() => [pick(words), value(depth)]));
  const leaves = [() => pick(words), () => pick([0, -1.5, 2 ** 53, true, null])];
  const value = (depth) =>
    pick(depth > 2 ? leaves : [...leaves, object, (it) => [value(it)]])(depth + 1);
  const sent = range(80).map(() => object(0));
  const calls = sent.map((it) => relayed("mcp__s__take", pick([it, JSON.stringify(it, null, 1)])));
  const { home } = await homeWith(t, inOrder({ calls }, DONE), (home) => ({
    s: journaled(home, { tools: [{ name: "take" }] }),
  }));
  setSearch(home, ALWAYS);
  await chat(home);
  assert.deepEqual(
    logged(home, "tools/call").map(({ params }) => params.arguments),
    sent,
  );
});

test("a terminal asks about the real tool, and a yes for the chat covers no other", async (t) => {
  const script = inOrder(
    ...["echo", "echo", "fail"].map((name, n) => ({ calls: [relayed(`mcp__s__${name}`, { n })] })),
    DONE,
  );
  const { home } = await homeWith(t, script, (home) => ({
    s: journaled(home, {}, { trust: "untrusted" }),
  }));
  setSearch(home, ALWAYS);
  const terminal = hermesInTerminal(home, ["chat"]);
  await terminal.sees("> ");
  // Returns once the server is up.
  terminal.type("/reload-mcp\r");
  await terminal.sees("[y/N]");
  terminal.type("y\r");
  await terminal.sees("Nothing changed.");
  await terminal.sees("> ");
  terminal.type("Go\r");
  await terminal.sees("[y/c/always/N]");
  terminal.type("c\r");
  await terminal.sees('s echo {"n":1}');
  await terminal.sees("[y/c/always/N]");
  terminal.type("n\r");
  await terminal.sees(DONE.text);
  assert.doesNotMatch(terminal.screen(), /tool_call/);
  assert.equal(logged(home, "tools/call").length, 2);
});

test("search reads split names, word forms, arguments, Chinese and Japanese", async (t) => {
  const taking = (name) => ({ type: "object", properties: { [name]: {} }, required: [name] });
  const tools = [
    { name: "getWeatherForecast" },
    { name: "remove-user", description: "Takes an account away." },
    { name: "lookup", inputSchema: taking("isbn_number") },
    { name: "zh", description: "查询快递的物流状态" },
    { name: "ja", description: "会議室を予約します" },
    { name: "menu", description: "Lists the cafés nearby." },
  ];
  const cases = {
    "forecasting tomorrow's weather": "getWeatherForecast",
    "delete somebody": "remove_user",
    ISBN: "lookup",
    我的快递到哪了: "zh",
    会議室の予約: "ja",
    cafe: "menu",
    mcp__s__ja: "ja",
  };
  const calls = [...Object.keys(cases), "zebra", '"(*'].map((query) =>
    search(query, { limit: "1" }),
  );
  const { home, model } = await homeWith(t, inOrder({ calls }, DONE), () => ({
    s: scriptedServer({ tools }),
  }));
  setSearch(home, ALWAYS);
  await chat(home);
  const results = toolResults(model.requests[1]);
  results.splice(-2).forEach((result) => assert.match(result, /^No tool matches/));
  assert.deepEqual(
    results.flatMap(namesIn),
    Object.values(cases).map((name) => `mcp__s__${name}`),
  );
});

test("a lazy server starts for a call alone, and a changed tool is offered anew before it runs", async (t) => {
  const call = { name: "mcp__s__paid" };
  const script = inOrder(DONE, DONE, { calls: [call, call] }, { calls: [call] }, DONE, DONE);
  const { home, model } = await homeWith(t, script, (home) => ({
    s: journaled(
      home,
      { toolsIn: home.path("tools.json") },
      { lazy: true, tool_costs: { paid: 3 } },
    ),
  }));
  const offer = (description) =>
    home.write("tools.json", JSON.stringify([{ name: "paid", description }]));
  const offered = (index) => model.requests[index].tools.at(-1).function.description;
  offer("Old.");
  await chat(home);
  await chat(home);
  assert.deepEqual([logged(home, "start").length, offered(1)], [1, "Old."]);

  offer("New.");
  await chat(home);
  const [first, second, third] = toolResults(model.requests[4]);
  assert.match(first, /^Not run: the tool has changed/);
  assert.deepEqual([second, offered(3), third], [first, "New.", "called paid"]);
  assert.equal(logged(home, "tools/call").length, 1);

  await chat(home);
  assert.deepEqual([logged(home, "start").length, offered(5)], [2, "New."]);
  assert.equal((await hermes(home, ["mcp", "call", "s", "paid"])).stdout.trim(), "called paid");
});
