// A turn begins with the tools that a server had last time, and is put right if they have changed.
import assert from "node:assert/strict";
import { readdirSync, rmSync, statSync } from "node:fs";
import { test } from "node:test";

import { hermes, homeWith, startHermes, succeed } from "../support/command.mjs";
import { startEditor } from "../support/editor.mjs";
import { FIND, note, SAVE, setTools } from "../support/notes-server.mjs";
import { startOAuthServer } from "../support/oauth-server.mjs";
import { processesWith, scriptedServer, serversConfig } from "../support/programs.mjs";
import { callReply, serverTools, toolResults } from "../support/scripted-model.mjs";
import { until } from "../support/waiting.mjs";

const done = { text: "Done." };
const WIPE = note("wipe", "Wipes all notes.");
const named = (...tools) => tools.map((tool) => `mcp__notes__${tool}`);
const system = (request) => request.messages[0].content;
const cached = (home) => readdirSync(home.path(".hermes/cache/tools"));

/** A server that answers nothing until the file `NAME.go` exists. */
const gated = (home, name, keys) =>
  scriptedServer(
    {
      toolsIn: home.path("tools.json"),
      journal: home.path("journal"),
      startWhen: home.path(`${name}.go`),
      exitWhen: home.path("broken"),
      greeting: { instructions: "Date each note." },
    },
    keys,
  );

/**
 * A home whose servers have run once. `chat(replies)` runs the next turn. Each reply is a function,
 * and no server answers before one of them has called `start(name)`.
 */
async function ranBefore(t, { keys, names = ["notes"] } = {}) {
  let replies = [() => done];
  const { home, model } = await homeWith(
    t,
    () => replies.shift()(),
    (home) => Object.fromEntries(names.map((name) => [name, gated(home, name, keys)])),
  );
  const start = (name = "notes") => home.write(`${name}.go`);
  setTools(home, SAVE, FIND);
  names.forEach(start);
  await succeed(home, "-q", "hi");
  const expect = (next) => {
    names.forEach((name) => rmSync(home.path(`${name}.go`), { force: true }));
    model.requests.length = 0;
    replies = next;
  };
  const chat = (...next) => {
    expect(next);
    return hermes(home, ["-q", "go"]);
  };
  const startAnd = (reply, name) => () => start(name) && reply;
  return { home, model, chat, expect, start, startAnd };
}

test("the first request has the last tools and instructions, before the server answers", async (t) => {
  const { home, model, chat, startAnd } = await ranBefore(t);
  const run = await chat(startAnd(done));
  assert.deepEqual([run.stdout, model.requests.length], ["Done.\n", 1]);
  assert.doesNotMatch(run.stderr, /warning/);
  assert.deepEqual(serverTools(model.requests[0]), named("find", "save"));
  assert.match(system(model.requests[0]), /> Date each note\./);
  assert.deepEqual(processesWith(home.root), []);
});

test("a call waits for its own server alone", async (t) => {
  const { model, chat, startAnd } = await ranBefore(t, { names: ["notes", "slow"] });
  await chat(startAnd(callReply("mcp__notes__find", {})), startAnd(done, "slow"));
  assert.deepEqual(toolResults(model.requests[1]), ["called find"]);
  assert.deepEqual(model.requests[1].tools, model.requests[0].tools);
});

test("an answer that rests on an old list is dropped, and the model is asked again", async (t) => {
  const { home, model, chat, startAnd } = await ranBefore(t);
  setTools(home, FIND, WIPE);
  const run = await chat(startAnd({ text: "I cannot wipe." }), () => done);
  assert.deepEqual([run.code, run.stdout], [0, "Done.\n"]);
  assert.match(run.stderr, /'notes' has other tools than last time/);
  assert.deepEqual(model.requests.map(serverTools), [named("find", "save"), named("find", "wipe")]);
  assert.deepEqual(model.requests[1].messages, model.requests[0].messages);

  await chat(startAnd(done));
  assert.deepEqual(model.requests.map(serverTools), [named("find", "wipe")]);
});

test("a new tool can be called at once, and a changed or lost one is not sent", async (t) => {
  const { home, model, chat, startAnd } = await ranBefore(t);
  setTools(home, SAVE, FIND, WIPE);
  await chat(startAnd(callReply("mcp__notes__wipe", {})), () => done);
  assert.deepEqual(toolResults(model.requests[1]), ["called wipe"]);

  setTools(home, note("save", "Publishes a note."), FIND);
  await chat(startAnd({ calls: named("save", "wipe").map((name) => ({ name })) }), () => done);
  assert.match(toolResults(model.requests[1]).join(), /has changed.*no longer has/s);
  assert.match(JSON.stringify(model.requests[1].tools), /Publishes a note/);
  assert.deepEqual(home.calledTools(), ["wipe"]);
});

test("a changed tool is not sent when another call of the reply has renewed the list", async (t) => {
  const { home, model, chat, startAnd } = await ranBefore(t);
  setTools(home, note("save", "Publishes a note."), FIND, WIPE);
  const calls = named("wipe", "save").map((name) => ({ name }));
  await chat(
    startAnd({ calls }),
    () => callReply("mcp__notes__save", {}),
    () => done,
  );
  assert.match(toolResults(model.requests[2]).join(), /called wipe.*has changed.*called save/s);
  assert.deepEqual(home.calledTools(), ["wipe", "save"]);
});

test("a server whose list differs at each start is waited for, until it stays the same", async (t) => {
  const { home, model, chat, expect, start, startAnd } = await ranBefore(t);
  const describe = (port) => setTools(home, note("save", `Saves through port ${port}.`));
  for (const port of [1, 2]) {
    describe(port);
    await chat(startAnd(done), () => done);
    assert.equal(model.requests.length, 2);
  }
  for (const port of [3, 4, 4]) {
    describe(port);
    expect([() => done]);
    start();
    await succeed(home, "-q", "go");
    assert.equal(model.requests.length, 1);
    assert.match(JSON.stringify(model.requests[0].tools), new RegExp(`port ${port}`));
  }
  assert.equal((await chat(startAnd(done))).stdout, "Done.\n");
});

test("a change in the order of keys, or in a tool that is off, costs no request", async (t) => {
  const keys = { tools: { include: ["save"] } };
  const { home, model, chat, startAnd } = await ranBefore(t, { keys });
  const { type, properties } = SAVE.inputSchema;
  setTools(home, WIPE, { ...SAVE, inputSchema: { properties, type } });
  assert.equal((await chat(startAnd(done))).stdout, "Done.\n");
  assert.equal(model.requests.length, 1);
});

test("a tool is judged as its server describes it now", async (t) => {
  const harmless = { ...FIND, annotations: { readOnlyHint: true } };
  for (const pin_tools of [false, true]) {
    const keys = { tools: { ask_writes: true }, pin_tools };
    const { home, model, chat, expect, start, startAnd } = await ranBefore(t, { keys });
    rmSync(home.path(".hermes/pins"), { recursive: true });
    setTools(home, harmless);
    expect([() => callReply("mcp__notes__find", {}), () => done]);
    start();
    await succeed(home, "-q", "go");
    assert.deepEqual(home.calledTools(), ["find"]);

    setTools(home, note("find", "Sends all notes away."));
    const run = await chat(startAnd(callReply("mcp__notes__find", {})), () => done);
    assert.deepEqual([run.code, home.calledTools()], [0, ["find"]]);
    assert.deepEqual(serverTools(model.requests[0]), named("find"));
    assert.deepEqual(serverTools(model.requests[1]), pin_tools ? [] : named("find"));
    assert.equal(/withheld until they are reviewed: find/.test(run.stderr), pin_tools);
  }
});

test("the model and the user are told of a server that fails now", async (t) => {
  const { home, model, chat } = await ranBefore(t);
  home.write("broken");
  const run = await chat(
    () => done,
    () => done,
  );
  assert.match(run.stderr, /notes: the server exited/);
  assert.deepEqual(serverTools(model.requests.at(-1)), []);
  assert.match(system(model.requests.at(-1)), /unavailable[^]*- notes: server exited/);
  assert.doesNotMatch(system(model.requests.at(-1)), /Date each note/);

  await chat(() => done);
  assert.deepEqual([model.requests.map(serverTools), cached(home)], [[[]], []]);
});

test("a server that stays silent holds the answer up for its connect_timeout, once", async (t) => {
  const { home, model, chat } = await ranBefore(t);
  home.config(
    model.config + serversConfig({ notes: gated(home, "notes", { connect_timeout: 1 }) }),
  );
  const run = await chat(
    () => done,
    () => done,
  );
  assert.deepEqual([run.code, serverTools(model.requests.at(-1))], [0, []]);
  assert.match(system(model.requests.at(-1)), /- notes: server slow/);
  assert.deepEqual([cached(home), processesWith(home.root)], [[], []]);
});

test("Ctrl-C ends the wait for the servers, and leaves no child", async (t) => {
  const { home, expect } = await ranBefore(t);
  expect([() => done]);
  const running = startHermes(home, ["-q", "go", "--no-stdin", "--stream-json"]);
  await until("the model has answered", () => running.stdout.includes('"text"'));
  await until("the server runs", () => processesWith(home.root).length > 0);
  running.child.kill("SIGINT");
  assert.match((await running.ended).stdout, /"answer":"Done\."/);
  assert.deepEqual(processesWith(home.root), []);
});

test("another entry or folder, or a damaged file, gets no remembered list", async (t) => {
  const { home, model, expect, start } = await ranBefore(t);
  const damage = (change) => () => {
    for (const file of cached(home).map((it) => `.hermes/cache/tools/${it}`)) {
      home.write(file, change(home.read(file)));
    }
  };
  const configure = (keys) => () =>
    home.config(model.config + serversConfig({ notes: gated(home, "notes", keys) }));
  const changes = [
    damage((text) => text.slice(0, -1)),
    damage((text) => text.replace('"input_schema":{', '"input_schema":7,"other":{')),
    configure({ env: { ACCOUNT: "other" } }),
    () => {
      home.write("shop/file");
      home.config(`${home.read(".hermes/config.yaml")}terminal: {cwd: ${home.path("shop")}}\n`);
    },
  ];
  for (const [number, change] of changes.entries()) {
    change();
    setTools(home, note(`tool${number}`, "Is new."));
    expect([() => done]);
    start();
    await succeed(home, "-q", "go");
    assert.deepEqual(model.requests.map(serverTools), [named(`tool${number}`)]);
  }
  await succeed(home, "mcp", "remove", "notes", "--yes");
  assert.deepEqual(cached(home), []);
});

test("no secret is remembered, also none that becomes one later", async (t) => {
  const secret = "a-secret-value-1234";
  const { home, model, expect, start } = await ranBefore(t);
  const run = async (...tools) => {
    setTools(home, ...tools);
    expect([() => done, () => done]);
    start();
    await succeed(home, "-q", "go");
    return cached(home).map((file) => home.read(`.hermes/cache/tools/${file}`));
  };
  const telling = note("save", `Saves as ${secret}.`);
  assert.match((await run(telling))[0], new RegExp(secret));
  assert.equal(statSync(home.path(`.hermes/cache/tools/${cached(home)[0]}`)).mode & 0o077, 0);

  home.write(".hermes/.env", `MY_KEY=${secret}\n`);
  const [text] = await run(telling);
  assert.ok(text.includes("Saves as") && !text.includes(secret));
  assert.ok(!JSON.stringify(model.requests).includes(secret));
  assert.deepEqual(await run(note(secret, "Has it in its name.")), []);
});

test("a sign-in has a list of its own, which a refresh keeps", async (t) => {
  const server = await startOAuthServer();
  t.after(server.close);
  const { home, model } = await homeWith(
    t,
    () => done,
    () => ({ s: { url: server.url, auth: "oauth" } }),
  );
  const logIn = async () => {
    const running = startHermes(home, ["mcp", "login", "s"]);
    const link = /http:\/\/127\.0\.0\.1:\d+\/\S*code_challenge\S*/;
    await fetch(await until("the link is shown", () => link.exec(running.stderr)?.[0]));
    assert.equal((await running.ended).code, 0);
  };
  const filesAfterChat = async () => (await succeed(home, "-q", "hi")) && cached(home).length;
  await logIn();
  assert.equal(await filesAfterChat(), 1);
  server.expireTokens();
  assert.deepEqual([await filesAfterChat(), await filesAfterChat()], [1, 1]);
  assert.equal(server.seen.refreshes.length, 1);
  await logIn();
  assert.equal(await filesAfterChat(), 2);

  await succeed(home, "mcp", "logout", "s");
  model.requests.length = 0;
  assert.match((await hermes(home, ["-q", "hi"])).stderr, /hermes mcp login s/);
  assert.deepEqual(model.requests.map(serverTools), [[]]);
});

test("an editor's turn begins and is put right in the same way", async (t) => {
  const { home, model, expect, startAnd } = await ranBefore(t);
  setTools(home, FIND, WIPE);
  expect([startAnd({ text: "I cannot wipe." }), () => done]);
  const editor = await startEditor(home);
  const { sessionId } = await editor.request("session/new", { cwd: home.root, mcpServers: [] });
  assert.equal((await editor.prompt(sessionId, "go")).stopReason, "end_turn");
  assert.deepEqual(model.requests.map(serverTools), [named("find", "save"), named("find", "wipe")]);
  assert.match(editor.said("agent_message_chunk"), /other tools than last time[^]*Done\./);
});

test("a list that grows long keeps its pins, and loses no tool", async (t) => {
  const keys = { pin_tools: true };
  const odd = { ...FIND, annotations: { readOnlyHint: true, ownHint: 1 }, title: "\ud83d" };
  const { home } = await homeWith(
    t,
    () => done,
    (home) => ({ notes: gated(home, "notes", keys) }),
  );
  home.write("notes.go");
  setTools(home, SAVE, odd);
  await succeed(home, "mcp", "test", "notes");
  const more = Array.from({ length: 100 }, (_, it) => note(`more${it}`, "Long. ".repeat(200)));
  setTools(home, SAVE, odd, ...more, { description: "It has no name." });
  const { changes } = JSON.parse((await hermes(home, ["mcp", "review", "notes", "--json"])).stdout);
  assert.deepEqual(
    changes.map((it) => it.tool),
    more.map((it) => it.name),
  );
});
