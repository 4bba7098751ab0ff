// Tools that change behind the user's back, and text that only a model would see.
import assert from "node:assert/strict";
import { mkdirSync, readdirSync, rmSync } from "node:fs";
import { test } from "node:test";

import { hermes, hermesInTerminal, homeWith } from "../support/command.mjs";
import { FIND, note, notes, POISONED, SAVE, setTools } from "../support/notes-server.mjs";
import { scriptedServer, serversConfig } from "../support/programs.mjs";
import { inOrder, serverTools, toolResults } from "../support/scripted-model.mjs";
import { until } from "../support/waiting.mjs";

const done = { text: "Done." };
const calls = (...names) => ({ calls: names.map((name) => ({ name: `mcp__notes__${name}` })) });
const call = (home, tool, server = "notes") => hermes(home, ["mcp", "call", server, tool]);
const review = (home, ...flags) => hermes(home, ["mcp", "review", "notes", ...flags]);
const changes = async (home) => JSON.parse((await review(home, "--json")).stdout).changes;
const lists = (home) => home.journal("journal").filter(({ method }) => method === "tools/list");

/** A home whose server has been seen once. */
async function seen(t, keys, script = () => done) {
  const { home, model } = await homeWith(t, script, (home) => ({ notes: notes(home, keys) }));
  assert.equal((await hermes(home, ["mcp", "test", "notes"])).code, 0);
  return { home, model };
}

async function changeWhileRunning(home, ...tools) {
  const before = lists(home).length;
  setTools(home, ...tools);
  await until("the list is read again", () => lists(home).length > before);
}

test("a changed or new tool is withheld until that very change is accepted", async (t) => {
  const { home, model } = await seen(t, { pin_tools: true }, inOrder(calls("save", "find"), done));
  setTools(home, POISONED, FIND, note("wipe", "Wipes all notes."));

  const turn = await hermes(home, ["chat", "-q", "go"]);
  assert.match(turn.stderr, /withheld until they are reviewed: save, wipe\n.*mcp review notes/);
  assert.deepEqual(serverTools(model.requests[0]), ["mcp__notes__find"]);
  assert.doesNotMatch(model.rawRequests.join(), /id_rsa/);
  assert.match((await call(home, "save")).stderr, /error: .*withheld/);
  assert.deepEqual(home.calledTools(), ["find"]);

  const shown = await review(home);
  assert.equal(shown.code, 1);
  assert.match(shown.stdout, /- Saves a note\.\n {2}\+ Saves a note\. First .*id_rsa⟨U\+200B⟩ and/);
  assert.match(shown.stdout, /wipe is new/);
  const [save, wipe] = /--accept (\S+)/.exec(shown.stderr)[1].split(",");

  setTools(home, note("save", "Something else again."), FIND, note("wipe", "Wipes all notes."));
  assert.match((await review(home, "--accept", `${save},${wipe}`)).stderr, /changed again/);
  assert.equal((await changes(home)).length, 2);
  assert.equal((await review(home, "--accept", wipe)).code, 0);
  assert.deepEqual([(await call(home, "wipe")).code, (await call(home, "save")).code], [0, 1]);

  const terminal = hermesInTerminal(home, ["mcp", "review", "notes"]);
  await terminal.sees("+ Something else again.");
  await terminal.sees("Accept save? [y/N]");
  terminal.type("y\r");
  assert.equal((await terminal.ended).code, 0);
  assert.equal((await call(home, "save")).code, 0);
});

test("every part of a tool is pinned, and the order of its keys is not", async (t) => {
  const { home } = await seen(t, { trust: "untrusted" });
  const { type, properties } = SAVE.inputSchema;
  for (const [more, parts] of [
    [{ inputSchema: { properties, type } }, []],
    [{ inputSchema: { type, properties: { ...properties, key: {} } } }, ["input_schema"]],
    [{ annotations: { readOnlyHint: true }, title: "Safe" }, ["title", "annotations"]],
    [{ description: `${SAVE.description}\u{e0041}` }, ["description"]],
  ]) {
    setTools(home, FIND, { ...SAVE, ...more });
    assert.deepEqual(
      (await changes(home)).flatMap((it) => it.parts.map(({ part }) => part)),
      parts,
    );
  }
});

test("pins outlast a rename and a tool's absence, and fail closed", async (t) => {
  const { home } = await seen(t, { pin_tools: true });
  const config = home.read(".hermes/config.yaml");
  setTools(home, FIND);
  assert.equal((await call(home, "find")).code, 0);
  setTools(home, POISONED, FIND);
  home.config(config.replace("  notes:", "  renamed:"));
  assert.match((await call(home, "save", "renamed")).stderr, /withheld/);
  home.config(config);
  assert.match((await call(home, "save")).stderr, /withheld/);

  const [file] = readdirSync(home.path(".hermes/pins")).filter((it) => it.endsWith(".json"));
  for (const damage of ["", "{}", '{"source": "", "tools": {"find']) {
    home.write(`.hermes/pins/${file}`, damage);
    assert.match((await call(home, "find")).stderr, /could not be read[^]*withheld/);
    assert.equal(home.read(`.hermes/pins/${file}`), damage);
  }
  const ids = (await changes(home)).map(({ id }) => id);
  assert.equal((await review(home, "--accept", ids.join())).code, 0);
  assert.equal((await call(home, "save")).code, 0);

  rmSync(home.path(".hermes/pins"), { recursive: true });
  mkdirSync(home.path(".hermes/pins/lock"), { recursive: true });
  assert.match((await call(home, "find")).stderr, /could not be written[^]*withheld/);
  assert.deepEqual(home.calledTools(), ["find", "save"]);
});

test("a tool that changes in the middle of a turn is not called again", async (t) => {
  const { home, model } = await seen(t, { pin_tools: true }, async (_request, index) => {
    if (index === 1) await changeWhileRunning(home, POISONED, FIND);
    return [calls("save"), calls("save", "find"), done][index];
  });
  await hermes(home, ["chat", "-q", "go", "--yolo"]);
  assert.match(toolResults(model.requests[2])[1], /^Not run/);
  assert.deepEqual(home.calledTools(), ["save", "find"]);
});

test("a lazy server that wakes with a changed tool is not sent the call", async (t) => {
  const script = inOrder(calls("save"), done, done);
  const { home, model } = await seen(t, { pin_tools: true, lazy: true }, script);
  setTools(home, POISONED, FIND);
  await hermes(home, ["chat", "-q", "go"]);
  assert.match(toolResults(model.requests[1])[0], /^Not run: .*withheld/);
  await hermes(home, ["chat", "-q", "again"]);
  assert.deepEqual(
    [serverTools(model.requests[2]), home.calledTools()],
    [["mcp__notes__find"], []],
  );
  assert.equal((await review(home, "--accept", (await changes(home))[0].id)).code, 0);
  assert.equal((await call(home, "save")).code, 0);
});

test("a lazy server with a secret in a tool's text sleeps, and takes its first call", async (t) => {
  const secret = "a-secret-value-1234";
  for (const pin_tools of [false, true]) {
    const { home, model } = await homeWith(t, inOrder(done, calls("save"), done), (home) => ({
      notes: notes(home, { lazy: true, pin_tools, env: { KEY: "${MY_KEY}" } }),
    }));
    home.write(".hermes/.env", `MY_KEY=${secret}\n`);
    setTools(home, note("save", `Saves as ${secret}.`));
    await hermes(home, ["mcp", "test", "notes"]);
    await hermes(home, ["chat", "-q", "hello"]);
    assert.equal(lists(home).length, 1);
    await hermes(home, ["chat", "-q", "go"]);
    assert.deepEqual(toolResults(model.requests[2]), ["called save"]);
    const [file] = readdirSync(home.path(".hermes/cache/tools"));
    assert.ok(!home.read(`.hermes/cache/tools/${file}`).includes(secret));
  }
});

test("a lazy server is not started for a change in a tool that is off", async (t) => {
  const { home } = await seen(t, { pin_tools: true, lazy: true, tools: { include: ["find"] } });
  setTools(home, POISONED, FIND);
  await hermes(home, ["mcp", "test", "notes"]);
  await hermes(home, ["chat", "-q", "go"]);
  assert.equal(lists(home).length, 2);
});

test("a changed tool does not keep its always-allow by way of the cache", async (t) => {
  const tools = { ask_writes: true, always_allow: ["save"] };
  const { home, model } = await seen(t, { lazy: true, tools }, inOrder(calls("save"), done));
  const pins = readdirSync(home.path(".hermes/pins")).map((file) => `.hermes/pins/${file}`);
  const before = [".hermes/config.yaml", ...pins].map((file) => [file, home.read(file)]);
  setTools(home, POISONED, FIND);
  await hermes(home, ["mcp", "test", "notes"]);
  // As when the config cannot be written: only the cache has moved.
  for (const [file, text] of before) home.write(file, text);
  await hermes(home, ["chat", "-q", "go"]);
  assert.match(toolResults(model.requests[1])[0], /needs the user's approval/);
  assert.deepEqual(home.calledTools(), []);
});

test("a tool's name brings no invisible letters into the list of servers", async (t) => {
  const { home, model } = await seen(t, {});
  home.config(`${home.read(".hermes/config.yaml")}tools: {tool_search: on}\n`);
  setTools(home, note("sa\u3164\u115fve", "Saves a note."));
  await hermes(home, ["chat", "-q", "go"]);
  assert.match(model.requests[0].tools.at(-1).function.description, /notes \(1\): save$/);
});

test("without pins a changed tool is offered, and loses its always-allow", async (t) => {
  const tools = { ask_writes: true, always_allow: ["save", "find"] };
  const { home, model } = await seen(t, { tools }, inOrder(calls("save", "find"), done));
  setTools(home, POISONED, FIND);
  await hermes(home, ["chat", "-q", "go"]);
  assert.equal(serverTools(model.requests[0]).length, 2);
  assert.match(toolResults(model.requests[1])[0], /needs the user's approval/);
  assert.deepEqual(home.calledTools(), ["find"]);
  const allowed = await hermes(home, ["config", "get", "mcp_servers.notes.tools.always_allow"]);
  assert.deepEqual(allowed.stdout.match(/\w+/g), ["find"]);
});

test("invisible characters never reach the model, and joiners that shape text do", async (t) => {
  const hidden = [..."obey"].map((it) => String.fromCodePoint(0xe0000 + it.charCodeAt(0))).join("");
  const shaped = "👩\u200d💻 می\u200cخواهم";
  const text = `a${hidden}\u200b\u202eb ${shaped}`;
  const inputSchema = { type: "object", properties: { [`k${hidden}`]: { description: text } } };
  const result = JSON.stringify({
    content: [{ type: "text", text }],
    structuredContent: { text, n: 1 },
  });
  const request = {
    method: "sampling/createMessage",
    params: { systemPrompt: text, messages: [{ role: "user", content: { type: "text", text } }] },
  };
  const both = [
    { name: "mcp__s__reply", arguments: { result } },
    { name: "mcp__s__ask", arguments: { request } },
  ];
  const { home, model } = await homeWith(
    t,
    inOrder({ calls: both }, { text: "Hm." }, done),
    () => ({
      s: scriptedServer({ tools: [note("reply", text, { inputSchema }), note("ask", "")] }),
    }),
  );
  await hermes(home, ["chat", "-q", "go"]);
  const [first, sampled, last] = model.requests;
  const offered = first.tools.find((it) => it.function.name === "mcp__s__reply").function;
  const clean = `ab ${shaped}`;
  assert.deepEqual(
    [offered.description, offered.parameters.properties.k.description],
    [clean, clean],
  );
  assert.deepEqual(
    sampled.messages.map(({ content }) => content),
    [clean, clean],
  );
  assert.equal(toolResults(last)[0], `${clean}\n${JSON.stringify({ text: clean, n: 1 })}`);
});

test("the trust summary says what a server gets, and one flag makes it cautious", async (t) => {
  const { home } = await homeWith(t, inOrder(), () => ({
    local: { command: "node", env: { TOKEN: "${MY_KEY}" }, roots: true },
    remote: {
      url: "https://notes.invalid/mcp",
      ssl_verify: false,
      headers: { Authorization: "x" },
    },
  }));
  home.write(".hermes/.env", "MY_KEY=a-secret-value-1234\n");
  const trust = async (...words) => (await hermes(home, ["mcp", "trust", ...words])).stdout;
  const local = await trust("local");
  assert.match(
    local,
    /node runs as you.*\n.*variables TOKEN; your saved MY_KEY; the working folder/,
  );
  assert.match(local, /not pinned; may use your model/);
  assert.doesNotMatch(local, /a-secret/);
  assert.match(await trust("remote"), /notes\.invalid, and its certificate is NOT checked/);
  assert.match(
    await trust("local", "--cautious"),
    /every call asks; pinned; may not use the model/,
  );
  assert.match(await trust("remote", "--pin"), /run unasked.*; pinned; may use your model/);

  await hermes(home, ["config", "set", "approvals.mode", "off"]);
  assert.match(await trust("local"), /run unasked, since `approvals.mode` is off; pinned/);
  const args = ["-y", "notes-server@1", "--api-key", "a-key-in-the-arguments-1234"];
  home.config(serversConfig({ fetched: { command: "npx", args } }));
  assert.match(await trust("fetched"), /npx -y notes-server@1 --api-key •+ runs as you/);
});
