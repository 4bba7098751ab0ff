import assert from "node:assert/strict";
import { mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { test } from "node:test";

import { hermes, homeWith, startHermes } from "../support/command.mjs";
import { processesWith, scriptedServer, scriptedServerPath } from "../support/programs.mjs";
import { scratch } from "../support/scratch.mjs";
import { inOrder, serverTools, toolResults } from "../support/scripted-model.mjs";
import { gate, until } from "../support/waiting.mjs";

const ask = (home, ...flags) => hermes(home, ["chat", ...flags, "-q", "go"]);
const call = (tool, args) => ({ calls: [{ name: `mcp__s__${tool}`, arguments: args }] });
const done = { text: "Done." };
const journalled = (options, keys) => (home) => ({
  s: scriptedServer({ journal: home.path("journal"), ...options }, keys),
});
const calls = (home) => home.toolCalls();

test("a child gets each scalar as written, its own env and little else", async (t) => {
  const { home, model } = await homeWith(t, inOrder(call("inspect"), done));
  home.write("bin/server.mjs", `import ${JSON.stringify(scriptedServerPath)};`);
  home.write(".hermes/.env", 'export GREETING="a # b = $c"\nUNUSED=private\n');
  home.config(`${model.config}mcp_servers:
  s:
    command: node
    args: [~/bin/server.mjs, "{}", --port, 8080, 1.10, "\${userHome}\${/}x", "\${env:OUTER}"]
    env: {PIN: 0042, DEBUG: true, GREETING: "\${GREETING}"}
    cwd: ~/bin
`);
  const env = { OUTER: "outer", AWS_REGION: "not for children", HTTPS_PROXY: "http://127.0.0.1:9" };
  const { stderr } = await hermes(home, ["chat", "-q", "go"], { env });

  const seen = JSON.parse(toolResults(model.requests[1])[0] ?? assert.fail(stderr));
  assert.deepEqual(seen.argv, ["--port", "8080", "1.10", home.path("x"), "outer"]);
  assert.equal(seen.cwd, home.path("bin"));
  assert.deepEqual(seen.env, {
    PATH: home.env.PATH,
    HOME: home.root,
    HTTPS_PROXY: env.HTTPS_PROXY,
    HERMES_CHILD: "1",
    GIT_CONFIG_PARAMETERS: "'core.fsmonitor=false'",
    PIN: "0042",
    DEBUG: "true",
    GREETING: "a # b = $c",
  });
});

test("a secret that a user, a server or a provider repeats is in no request, file or output", async (t) => {
  const secret = "tok-5f3a9c1e7b2d4f60a8";
  const { home, model } = await homeWith(
    t,
    inOrder(call("inspect"), { status: 400, error: `you sent ${secret}` }),
    () => ({ s: scriptedServer({}, { env: { SERVICE_TOKEN: "${SERVICE_TOKEN}" } }) }),
  );
  home.write(".hermes/.env", `SERVICE_TOKEN=${secret}\n`);
  const { stdout, stderr } = await hermes(home, ["chat", "-q", `my token is ${secret}`]);

  assert.match(toolResults(model.requests[1])[0], /"SERVICE_TOKEN":"•+"/);
  assert.match(stderr, /you sent •+/);
  const files = readdirSync(home.path(".hermes")).filter((name) => name.startsWith("state"));
  const stored = files.map((name) => readFileSync(home.path(`.hermes/${name}`), "latin1")).join();
  assert.ok(stored.includes("my token is"));
  for (const text of [stdout, stderr, stored, ...model.rawRequests])
    assert.ok(!text.includes(secret));
});

test("large integers keep their digits from the model to the server and back", async (t) => {
  const digits = '{"id":9007199254740993}';
  const { home, model } = await homeWith(t, inOrder(call("echo", digits), done), journalled());
  const { stderr } = await ask(home);
  assert.deepEqual(toolResults(model.requests[1]), [digits]);
  assert.ok(stderr.includes(digits));
});

test("a filtered tool is neither offered nor callable", async (t) => {
  const servers = journalled({}, { tools: { include: "echo" } });
  const { home, model } = await homeWith(t, inOrder(call("fail"), done), servers);
  await ask(home);
  assert.deepEqual(serverTools(model.requests[0]), ["mcp__s__echo"]);
  assert.deepEqual(toolResults(model.requests[1]), [
    "Not run: no tool named mcp__s__fail is available.",
  ]);
  assert.deepEqual(calls(home), []);
});

test("an untrusted server is refused, since nobody can answer", async (t) => {
  const servers = journalled({}, { trust: "untrusted" });
  const { home, model } = await homeWith(t, inOrder(call("echo"), done), servers);
  await hermes(home, ["chat", "-q", "go"], { input: "y\n" });
  assert.match(toolResults(model.requests[1])[0], /needs the user's approval/);
  assert.deepEqual(calls(home), []);
});

test("the turn waits for a slow server, but for a hanging one only until its timeout", async (t) => {
  const { home, model } = await homeWith(t, inOrder(done), (home) => ({
    slow: scriptedServer({ journal: home.path("journal"), startWhen: home.path("go") }),
    hanging: scriptedServer({ startWhen: home.path("never") }, { connect_timeout: 0.5 }),
    broken: scriptedServer({ exit: { code: 4, stderr: "no database" } }),
  }));
  const running = ask(home);
  await until("the slow server is asked", () => home.journal("journal").length > 1);
  home.write("go");
  const { code, stderr } = await running;

  assert.equal(code, 0);
  assert.ok(serverTools(model.requests[0]).includes("mcp__slow__echo"));
  assert.match(stderr, /warning: hanging: the server has not answered/);
  assert.match(stderr, /warning: broken: the server exited with code 4\n {4}no database/);
  assert.deepEqual(processesWith(home.root), []);
});

test("a 429 and a cut stream are retried, and the tool still runs once", async (t) => {
  const limited = { status: 429, headers: { "retry-after": "1" }, error: "slow down" };
  const script = inOrder(call("echo"), limited, { text: "Half an ans", cut: true }, done);
  const { home, model } = await homeWith(t, script, journalled());
  const { code, stdout, stderr } = await ask(home);

  assert.deepEqual({ code, stdout }, { code: 0, stdout: "Done.\n" });
  assert.match(
    stderr,
    /Retry 1 of 3: .*slow down\nHalf an ans\nRetry 2 of 3: the reply was cut off/,
  );
  assert.equal(calls(home).length, 1);
  assert.equal(model.rawRequests[3], model.rawRequests[1]);
});

test("SIGKILL in a call leaves no process, and the chat resumes with every call answered", async (t) => {
  const servers = journalled({ child: true, stubborn: true });
  const { home, model } = await homeWith(
    t,
    inOrder(call("wait", { until: "never" }), done),
    servers,
  );
  const running = startHermes(home, ["chat", "-q", "go"]);
  await until("the call is sent", () => calls(home).length === 1);
  assert.equal(processesWith(home.root).length, 2);
  running.child.kill("SIGKILL");
  await until("no process is left", () => processesWith(home.root).length === 0);

  assert.equal((await ask(home, "-c")).stdout, "Done.\n");
  const roles = model.requests[1].messages.map(({ role }) => role);
  assert.deepEqual(roles, ["system", "user", "assistant", "tool", "user"]);
  assert.match(toolResults(model.requests[1])[0], /may or may not have run/);
  assert.equal(calls(home).length, 1);
});

test("Ctrl-C stops a silent model, and a second process cannot write into the running chat", async (t) => {
  const { home, model } = await homeWith(t, inOrder(gate().opened, done));
  const running = startHermes(home, ["chat", "-q", "first"]);
  await until("the model is asked", () => model.requests.length === 1);
  const second = await ask(home, "-c");
  assert.equal(second.code, 1);
  assert.match(second.stderr, /this chat has a turn running/);

  running.child.kill("SIGINT");
  assert.equal((await running.ended).code, 130);
  assert.equal((await ask(home, "-c")).stdout, "Done.\n");
});

test("a chat whose folder is gone runs nowhere until it is given another", async (t) => {
  const { home, model } = await homeWith(t, inOrder(done, done));
  mkdirSync(home.path("old"));
  await ask(home, "--folder", "old");
  rmSync(home.path("old"), { recursive: true });

  const refused = await ask(home, "-c");
  assert.deepEqual([refused.code, model.requests.length], [1, 1]);
  assert.match(refused.stderr, /old does not exist\n.*--folder/);
  assert.equal((await ask(home, "-c", "--folder", "~")).code, 0);
  assert.ok(model.requests[1].messages[0].content.includes(`Working folder: ${home.root}\n`));
});

test("a server that names the working folder starts for the chat's folder alone", async (t) => {
  const { home } = await homeWith(t, () => done, journalled({}, { cwd: "${workspaceFolder}" }));
  mkdirSync(home.path("project"));
  await ask(home, "--folder", "project");
  await ask(home, "-c", "--folder", "~");
  assert.equal(home.journal("journal").filter(({ method }) => method === "start").length, 2);
});

test("a chat remembers its model and effort when the default changes", async (t) => {
  const { home, model } = await homeWith(t, () => done);
  await ask(home, "--model", "chosen", "--effort", "high");
  await hermes(home, ["config", "set", "model.default", "newer"]);
  assert.equal((await ask(home, "-c", "--provider", "mistyped", "--model", "m")).code, 1);
  await ask(home, "-c");
  await ask(home);
  assert.deepEqual(
    model.requests.map((request) => [request.model, request.reasoning_effort]),
    [
      ["chosen", "high"],
      ["chosen", "high"],
      ["newer", undefined],
    ],
  );
});

test("a field that the model refused is remembered by the next process", async (t) => {
  const refusal = { status: 400, error: "Unrecognized request argument supplied: stream_options" };
  const { home, model } = await homeWith(t, (request) => (request.stream_options ? refusal : done));
  assert.deepEqual([(await ask(home)).code, (await ask(home)).code], [0, 0]);
  assert.equal(model.requests.length, 3);
});

test("chats are saved beside another program's state.db", async (t) => {
  const { home, model } = await homeWith(t, () => done);
  const foreign = `SQLite format 3\0${"\0".repeat(200)}`;
  home.write(".hermes/state.db", foreign);
  await ask(home);
  await ask(home, "-c");
  assert.equal(model.requests[1].messages.length, 4);
  assert.equal(home.read(".hermes/state.db"), foreign);
});

test("each failure exits non-zero with its cause, and prints nothing on stdout", async (t) => {
  const fails = async (home, args, cause) => {
    const { code, stdout, stderr } = await hermes(home, args);
    assert.deepEqual({ code, stdout }, { code: 1, stdout: "" });
    assert.match(stderr, cause);
  };
  const empty = scratch(t);
  await fails(empty, ["chat", "-q", "hi"], /no model is set up\n {2}Run `hermes setup`/);
  await fails(empty, ["-c"], /no earlier chat/);
  await fails(empty, ["-p", "work", "mcp", "list"], /no profile named 'work'/);
  empty.config("model: a\nmodel: b\n");
  await fails(empty, ["chat", "-q", "hi"], /config\.yaml has an error at line 2, column 1/);

  const script = inOrder({ status: 401, error: "bad key" }, call("echo"), call("echo"));
  const { home } = await homeWith(t, script, journalled());
  await fails(home, ["chat", "-q", " "], /the message is empty/);
  await fails(home, ["chat", "-q", "hi"], /refused the key: bad key/);
  await hermes(home, ["config", "set", "agent.max_turns", "2"]);
  await fails(home, ["chat", "-q", "hi"], /limit of 2 requests/);
});
