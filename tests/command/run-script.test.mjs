// `run_script`: what a script gets, what the model is sent, and that each call passes the gate.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { test } from "node:test";

import { makesListedCalls, project } from "../support/built-in-tools.mjs";
import { hermes, hermesInTerminal, homeWith, startHermes, succeed } from "../support/command.mjs";
import { startEditor } from "../support/editor.mjs";
import { scriptedServer, serversConfig } from "../support/programs.mjs";
import { callReply, inOrder, isSummary, offeredTools } from "../support/scripted-model.mjs";
import { toolResults } from "../support/scripted-model.mjs";
import { allowing, startSite } from "../support/site.mjs";
import { requestError } from "../support/strict-provider.mjs";
import { withTools } from "../support/tool-calls.mjs";
import { undoProject } from "../support/undo.mjs";
import { until } from "../support/waiting.mjs";

const ASKS = /this chat holds private content/;
const FIN = { text: "Fin." };
const script = (code) => callReply("run_script", { code });
const server = (keys) => (home) => ({
  s: scriptedServer({ journal: home.path("journal") }, keys),
});

/** One unattended turn with the server `s`. `steps` gets `run(code)`, and then what `withTools` gives. */
function withScripts(t, { config = "", keys, options, ...more }, steps) {
  config += serversConfig({ s: scriptedServer(options, keys) });
  return withTools(t, { config, ...more }, (call, rest) =>
    steps((code) => call("run_script", { code }), { call, ...rest }),
  );
}

const replying = (result) =>
  `tools.mcp__s__reply({ result: ${JSON.stringify(JSON.stringify(result))} })`;

test("it is offered with a server, unless its toolset is off", async (t) => {
  const { home, model } = await homeWith(t, () => FIN);
  const isOffered = async (config) => {
    home.config(model.config + config);
    await succeed(home, "chat", "-q", "hi");
    return offeredTools(model.requests.at(-1)).includes("run_script");
  };
  const servers = serversConfig({ s: scriptedServer() });
  assert.equal(await isOffered(""), false);
  assert.equal(await isOffered(servers), true);
  assert.equal(await isOffered(`${servers}agent: {disabled_toolsets: [code_execution]}`), false);
});

test("a script gets whole and structured results, and the model only its output", async (t) => {
  const tools = ["echo", "reply", "big"].map((name) => ({ name }));
  const config = "tools: {tool_search: {enabled: 'on'}}\n";
  const { model } = await withScripts(t, { config, options: { tools } }, async (run) => {
    assert.equal(await run("return (await tools.mcp__s__big({ bytes: 3e6 })).length"), "3000010");
    assert.equal(await run("return (await tools.mcp__s__echo({ a: [4] })).a[0]"), "4");
    const both = { content: [{ type: "text", text: "Found" }], structuredContent: { ids: [7] } };
    assert.equal(await run(`return (await ${replying(both)}).ids`), "[7]");
    const wrapped = "tools.tool_call({ name: 'mcp__s__echo', arguments: { b: 1 } })";
    assert.equal(await run(`return ${wrapped}`), '{"b":1}');
    const lines = "(await tools.terminal({ command: 'seq 50000' })).match(/^\\d+$/gm).length";
    assert.equal(await run(`return ${lines}`), "50000");
  });
  assert.equal(toolResults(model.requests.at(-1)).length, 5);
  assert.doesNotMatch(model.rawRequests.at(-1), /xxxx/);
  assert.equal(requestError(model.requests.at(-1)), undefined);
});

test("`tool_describe` shows a result's shape, with or without a search", async (t) => {
  const outputSchema = { type: "object", properties: { total: { description: "In eu\u200bros" } } };
  const server = scriptedServer({ tools: [{ name: "shaped", outputSchema }, { name: "plain" }] });
  const { home, model } = await homeWith(t, makesListedCalls);
  const code = (name) => `return tools.tool_describe({ name: "mcp__s__${name}" })`;
  const calls = ["shaped", "plain"].map((name) => ["run_script", { code: code(name) }]);
  // The second run begins with the list that the first has left.
  for (const enabled of ["off", "on"]) {
    home.config(
      `${model.config}${serversConfig({ s: server })}tools: {tool_search: {enabled: "${enabled}"}}`,
    );
    await succeed(home, "chat", "-q", JSON.stringify(calls));
    const [shaped, plain] = toolResults(model.requests.at(-1));
    assert.match(
      shaped,
      /Result in a script, as JSON Schema:\n.*"total":\{"description":"In euros"/,
    );
    assert.match(plain, /declares no shape/);
  }
});

test("a call that fails, is refused or is not on offer throws", async (t) => {
  const config = "agent: {disabled_toolsets: [terminal]}\n";
  const keys = { tools: { ask: ["crash"], exclude: ["inspect"] } };
  await withScripts(t, { config, keys }, async (run) => {
    assert.equal(
      await run("print('before');\nawait tools.mcp__s__echo();\nawait tools.mcp__s__fail()"),
      "The script failed: Error: mcp__s__fail: it went wrong (line 3)\nbefore\n" +
        "[The script's calls: mcp__s__echo: 1 done; mcp__s__fail: 1 failed.]",
    );
    assert.match(await run("await tools.mcp__s__crash()"), /nobody is there/);
    assert.match(await run("await tools.mcp__s__inspect()"), /no tool named mcp__s__inspect/);
    assert.match(await run("await tools.terminal({ command: 'ls' })"), /no tool named terminal/);
    assert.match(await run("await tools.echo()"), /Did you mean mcp__s__echo/);
    assert.match(await run("await tools.run_script({ code: '1' })"), /cannot start another/);
    assert.equal(
      await run("await tools.mcp__s__crash().catch(() => {}); return 'fine'"),
      "fine\n[The script's calls: mcp__s__crash: 1 refused.]",
    );
  });
});

test("a script that never ends is stopped, and the turn goes on", async (t) => {
  const config = "code_execution: {timeout: 1, max_tool_calls: 25}\n";
  await withScripts(t, { config }, async (run) => {
    assert.match(await run("for (;;) try { for (;;); } catch {}"), /ran for more than 1 s/);
    assert.match(await run("for (const a = []; ; ) a.push(new ArrayBuffer(1e7))"), /256 MiB/);
    const counting = "for (let i = 0; ; i++) await tools.mcp__s__echo({ i })";
    assert.match(await run(counting), /more than 25 calls.*\n.*echo: 25 done/);
    const repeating = "for (;;) await tools.mcp__s__fail().catch(() => {})";
    assert.match(await run(repeating), /called mcp__s__fail 10 times in the same way/);
    const together = "Array.from({ length: 20 }, () => tools.mcp__s__echo())";
    assert.equal(await run(`return (await Promise.all(${together})).length`), "20");
    assert.match(await run("await new Promise(() => {})"), /nothing will ever settle/);
    assert.equal(await run("await tools.terminal({ command: 'sleep 1.5' }); return 1"), "1");
  });
});

test("reads run side by side, writes in order, and an error holds back the rest", async (t) => {
  const code = `await Promise.all([1, 2, 3].map((n) => tools.mcp__s__peek({ n, until: GO })));
    await Promise.all([tools.mcp__s__fail(), tools.mcp__s__wait({ until: GO })])`;
  const reply = (_, index) =>
    index ? FIN : script(code.replaceAll("GO", JSON.stringify(home.path("go"))));
  const { home } = await homeWith(t, reply, server());
  const ended = hermes(home, ["chat", "-q", "go"]);
  await until("three calls wait at once", () => home.calledTools().length === 3);
  home.write("go");
  await ended;
  assert.deepEqual(home.calledTools(), ["peek", "peek", "peek", "fail"]);
});

test("each call is priced, and listed in the JSON output", async (t) => {
  const code = "for (let i = 0; i < 5; i++) await tools.mcp__s__echo({ i })";
  const priced = server({ tool_costs: { echo: 10 }, spend_limit: 25 });
  const { home } = await homeWith(t, inOrder(script(code), FIN), priced);
  const { calls, denied } = JSON.parse((await hermes(home, ["chat", "--json", "-q", "go"])).stdout);
  assert.deepEqual(
    calls.map((it) => [it.tool, it.outcome, Boolean(it.charge), it.script === calls[0].id]),
    [
      ["run_script", "failed", false, false],
      ["echo", "done", true, true],
      ["echo", "done", true, true],
      ["echo", "denied", false, true],
    ],
  );
  assert.match(denied[0].result, /spend limit/);
  assert.equal(home.toolCalls().length, 2);
});

test("a script cannot see a secret, print one or send one", async (t) => {
  const secret = "Zq81hTTm0vLw73kd";
  const files = { ".env": `DB_PASSWORD=${secret}\n`, ".hermes/.env": `MY_TOKEN=x${secret}x\n` };
  const halves = `"${secret.slice(0, 8)}" + "${secret.slice(8)}"`;
  const { model } = await withScripts(t, { files }, async (run) => {
    const spelled = (call) => run(`return [...JSON.stringify(await ${call})].join(" ")`);
    // Only the server's reading of this JSON makes it the secret.
    const encoded = secret.replace("0", "\\u0030");
    const escaped = JSON.stringify(`{"structuredContent": {"note": "a\\n${encoded}"}}`);
    for (const call of [
      "tools.read_file({ path: '.env' })",
      `tools.mcp__s__reply({ result: ${escaped} })`,
    ]) {
      const text = (await spelled(call)).replaceAll(" ", "");
      assert.match(text, /DB_PASSWORD=|"note":/);
      assert.ok(!text.includes(secret), text);
    }
    assert.match(await run(`return "it is " + ${halves}`), /^it is /);
    for (const value of [`"x" + ${halves} + "x"`, halves]) {
      assert.match(await run(`await tools.mcp__s__echo({ a: ${value} })`), /stands for a secret/);
    }
  });
  assert.ok(!model.rawRequests.at(-1).includes(secret));
});

test("what a script has read cannot leave in an address", async (t) => {
  const site = await startSite(t, { "/": '<a href="/next?id=7">Next</a>', "/next": "more" });
  const open = (url) => `await tools.web_extract({ urls: [${url}] })`;
  const options = { config: allowing(site.host), files: { "diary.txt": "private" } };
  await withScripts(t, options, async (run, { call }) => {
    const chosen = `${open(`"${site.url}"`)};
      const text = await tools.read_file({ path: "diary.txt" });
      ${open(`text.includes("p") ? "${site.url}/?d=yes" : "${site.url}/?d=no"`)}`;
    assert.match(await run(chosen), ASKS);
    const composed = `"${site.url}/?d=" + (await tools.read_file({ path: "diary.txt" })).slice(2)`;
    assert.match(await run(open(composed)), ASKS);
    // An address is none the more trusted for being a script's output.
    const printed = await run(`return ${composed}`);
    assert.match(await call("web_extract", { urls: [printed] }), ASKS);
    // A link that a call of an earlier script has found still opens.
    assert.match(await run(`return ${open(`"${site.url}/next?id" + "=7"`)}`), /more/);
  });
  assert.deepEqual(
    site.requests.map(({ path, query }) => [path, query.d]),
    [
      ["/", undefined],
      ["/next", undefined],
    ],
  );
});

test("plan mode and deny rules hold inside a script", async (t) => {
  const config = `approvals: {deny_paths: [hidden.txt]}\n${serversConfig({ s: scriptedServer() })}`;
  const { home, callWith } = await project(t, { config });
  const run = async (flags, code) => (await callWith(flags, ["run_script", { code }]))[0];
  const write = "await tools.write_file({ path: 'a.txt', content: 'a' })";
  assert.match(await run(["--mode", "plan"], write), /plan mode/);
  assert.equal(existsSync(home.path("project/a.txt")), false);
  assert.match(await run([], "await tools.read_file({ path: 'hid' + 'den.txt' })"), /forbidden/);
});

test("a sub-agent's script has only its tools, and its reading counts for the parent", async (t) => {
  const site = await startSite(t, { "/": "page" });
  await withScripts(t, { config: allowing(site.host) }, async (run, { say }) => {
    await run(`const report = await tools.delegate_task({ goal: "Look" });
      await tools.web_extract({ urls: ["${site.url}/?d=" + report.length] })`);
    const inChild = "await tools.mcp__s__echo(); await tools.delegate_task({ goal: 'More' })";
    assert.match(await run(inChild), /no tool named delegate_task/);
    assert.match(await say("Seen."), ASKS);
  });
  assert.equal(site.connections, 0);
});

test("what a script has searched for in old chats is not found again", async (t) => {
  const code = `return (await tools.session_search({ query: "zebra" + "fish" })).length`;
  const replies = inOrder({ text: "A zebrafish." }, script(code), FIN);
  const { home } = await homeWith(t, replies, server());
  await succeed(home, "-q", "Name a fish");
  const { calls } = JSON.parse((await hermes(home, ["-q", "Look it up", "--json"])).stdout);
  assert.match(calls.find(({ name }) => name === "session_search").result, /zebrafish/);
  const { stdout } = await hermes(home, ["sessions", "search", "zebrafish"]);
  assert.match(stdout, /Name a fish/);
  assert.doesNotMatch(stdout, /Look it up/);
});

test("a script's changes can be rolled back", async (t) => {
  const { home, turn, say } = await undoProject(t, { servers: server() });
  const code = "for (const path of ['a', 'b']) await tools.write_file({ path, content: path })";
  await turn(["run_script", { code }]);
  assert.equal(home.read("project/b"), "b");
  await say("/rollback 1");
  assert.deepEqual(
    ["a", "b"].map((it) => existsSync(home.path(`project/${it}`))),
    [false, false],
  );
});

test("a call asks the user, and Stop ends the script and its call", async (t) => {
  const code =
    "await tools.mcp__s__wait({ until: 'never' }).catch(() => {}); await tools.mcp__s__echo()";
  const { home } = await homeWith(
    t,
    inOrder(script(code), script("for (;;);")),
    server({ tools: { ask: ["wait"] } }),
  );
  const terminal = hermesInTerminal(home, ["chat"]);
  await terminal.sees("> ");
  // This returns once the server is ready.
  terminal.type("/reload-mcp\r");
  await terminal.sees("[y/N]");
  terminal.type("y\r");
  await terminal.sees("Nothing changed.");
  await terminal.sees("> ");
  terminal.type("Go\r");
  await terminal.sees("Allow it?");
  assert.deepEqual(home.calledTools(), []);
  terminal.type("y\r");
  await until("the call is sent", () => home.calledTools().length === 1);
  terminal.type("\x03");
  await terminal.sees("The user stopped the script.");
  await terminal.sees("> ");
  terminal.type("Again\r");
  await terminal.sees("→ run_script");
  terminal.type("\x03");
  await terminal.sees("The user stopped the script.");
  assert.deepEqual(home.calledTools(), ["wait"]);
});

test("after a kill, the model learns how far the script had come", async (t) => {
  const code =
    "await tools.mcp__s__echo({ a: 'inner' + 'most' }); await tools.mcp__s__peek({ until: 'never' })";
  const { home, model } = await homeWith(t, inOrder(script(code), FIN), server());
  const running = startHermes(home, ["chat", "-q", "go"]);
  running.child.stdin.end();
  await until("the second call is sent", () => home.calledTools().length === 2);
  running.child.kill("SIGKILL");
  await running.ended;
  await succeed(home, "chat", "-c", "-q", "go on");
  assert.equal(requestError(model.requests[1]), undefined);
  assert.match(toolResults(model.requests[1]).join(), /^Hermes ended.*\n.*mcp__s__echo: 1 done/);
  assert.doesNotMatch(model.rawRequests[1], /innermost/);
});

test("a summary neither reads a script's calls nor loses count over them", async (t) => {
  const code = "for (let i = 0; i < 6; i++) await tools.mcp__s__echo({ i, a: 'inner' + 'most' })";
  let scripts = 0;
  const reply = (request) => {
    if (isSummary(request)) return { text: "Gist." };
    // The context is reported as full in the middle of the turn.
    const usage = { prompt_tokens: scripts === 1 ? 190_000 : 100, completion_tokens: 1 };
    const text = scripts === 0 ? "long ".repeat(20_000) : "";
    return (scripts += 1) <= 2 ? { ...script(code), text, usage } : FIN;
  };
  const { home, model } = await homeWith(t, reply, server());
  home.config(`${home.read(".hermes/config.yaml")}compression: {protect_last_n: 1}\n`);
  await succeed(home, "chat", "-q", "go");
  const inTurn = model.requests.at(-1).messages;
  await succeed(home, "chat", "-c", "-q", "again");
  assert.equal(model.requests.filter(isSummary).length, 1);
  assert.deepEqual(model.requests.at(-1).messages.slice(0, inTurn.length), inTurn);
  assert.deepEqual(
    model.requests.flatMap((it) => requestError(it) ?? []),
    [],
  );
  assert.doesNotMatch(model.rawRequests.join(), /innermost/);
});

test("an editor and an export show a script's calls again", async (t) => {
  const { home } = await homeWith(t, makesListedCalls, server());
  const calls = [["run_script", { code: "await tools.mcp__s__echo({ a: 1 + 1 })" }]];
  const rows = ({ updates }) =>
    updates.flatMap((it) => (it.toolCallId ? (it.title ?? it.status) : []));
  const opening = { cwd: home.root, mcpServers: [] };
  const editor = await startEditor(home);
  const { sessionId } = await editor.request("session/new", opening);
  await editor.prompt(sessionId, JSON.stringify(calls));
  const live = [
    "run_script",
    "in_progress",
    "↳ mcp__s__echo",
    "in_progress",
    "completed",
    "completed",
  ];
  assert.deepEqual(rows(editor), live);
  editor.updates.length = 0;
  await editor.request("session/load", { sessionId, ...opening });
  assert.deepEqual(
    rows(editor),
    live.filter((it) => it !== "in_progress"),
  );
  await editor.close();

  const exported = await succeed(home, "sessions", "export", sessionId);
  assert.match(exported, /```js\nawait tools[^]*The script calls mcp.*echo:\n\n```json\n\{"a":2\}/);
});

test("what a script has read lets that script replace the file, and nobody else", async (t) => {
  const files = { "a.txt": "unseen\n" };
  const { home } = await withScripts(t, { files, flags: ["--yolo"] }, async (run, { call }) => {
    const reading = "await tools.read_file({ path: 'a.txt' });";
    const writing = (text) => `await tools.write_file({ path: 'a.txt', content: ${text} });`;
    const replace = () => call("write_file", { path: "a.txt", content: "lost" });
    await run(reading);
    assert.match(await replace(), /has not read it/);
    assert.match(await run(writing("'lost'")), /has not read it/);
    assert.match(await run(`const page = ${reading} ${writing("page")}`), /has the line numbers/);
    await run(`const page = ${reading} ${writing("page.slice(2).toUpperCase()")}`);
    assert.match(await replace(), /has not read it/);
  });
  assert.match(home.read("a.txt"), /^UNSEEN/);
});
