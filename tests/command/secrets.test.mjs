import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { hermes, hermesInTerminal, homeWith } from "../support/command.mjs";
import { read, run } from "../support/file-calls.mjs";
import { project } from "../support/built-in-tools.mjs";
import { publishedServer, serversConfig } from "../support/programs.mjs";
import { inOrder } from "../support/scripted-model.mjs";
import { gate } from "../support/waiting.mjs";

const MASK = "••••••••";
const madeUp = (length) => `7Q${randomBytes(length).toString("hex")}`.slice(0, length);
const PASSWORD = madeUp(14);
const OWN_KEY = madeUp(24);
const TOKEN = ["gh", "p_", madeUp(36)].join("");
const ENV = `PORT=3000\nDB_PASSWORD=${PASSWORD}\nGITHUB=${TOKEN}\nCACHE_PASSWORD=postgres\n`;
const MASKED = `PORT=3000\nDB_PASSWORD=${MASK}\nGITHUB=${MASK}\nCACHE_PASSWORD=${MASK}\n`;
const plain = (result) => result.replace(/^\d+\|/gm, "").trimEnd();

/** With the published filesystem server, whose entry has `keys` too. */
async function withServer(t, keys) {
  const made = await project(t);
  const args = [publishedServer("filesystem"), made.home.path("project")];
  const config = made.home.read(".hermes/config.yaml");
  made.home.config(config + serversConfig({ fs: { command: "node", args, ...keys } }));
  return made;
}

test("a project's .env shows its names and harmless values, to every tool", async (t) => {
  const { home, model, callWith } = await withServer(t);
  home.write("project/.env", ENV);
  const example = "CACHE_PASSWORD=postgres\nAPI_KEY=your-key-here";
  home.write("project/.env.example", example);
  home.write("project/notes.txt", `postgres wants ${PASSWORD}`);
  const told = await callWith(
    ["--yolo"],
    read(".env"),
    ["mcp__fs__read_text_file", { path: home.path("project/.env") }],
    run("cat .env"),
    ["search_files", { pattern: "wants" }],
    run("base64 -w 20 .env; od -An -tx1 .env; od -c .env"),
    run("mv .env gone; cat gone"),
  );
  for (const at of [0, 1, 2, 5]) assert.ok(plain(told[at]).startsWith(MASKED.trimEnd()), told[at]);
  assert.ok(told[3].includes(`postgres wants ${MASK}`), told[3]);
  const digits = told[4].replace(/\s/g, "");
  for (const form of ["base64", "hex", "utf8"]) {
    assert.ok(!digits.includes(Buffer.from(ENV).subarray(24, 33).toString(form)), told[4]);
  }
  assert.doesNotMatch(model.rawRequests.join(), new RegExp(`${PASSWORD}|${TOKEN}`));

  home.write("project/.env", ENV);
  assert.equal(plain((await callWith([], read(".env.example")))[0]), example);
});

test("files count above the working folder, below it, and wherever a call names one", async (t) => {
  const { home, callWith } = await project(t);
  const values = Array.from({ length: 4 }, () => madeUp(12));
  const files = [".env", "app/deep/er/.env.local", "other/.env.production", "../far/.env"];
  files.forEach((file, at) => home.write(`project/${file}`, `A_SECRET=${values[at]}\n`));
  home.write("project/.git/HEAD", "ref: refs/heads/main\n");
  home.write("project/app/log", values.slice(0, 3).join(" "));
  const flags = ["--folder", home.path("project/app")];
  const told = await callWith(flags, read("log"), read(home.path("far/.env")));
  assert.deepEqual(told.map(plain), [`${MASK} ${MASK} ${MASK}`, `A_SECRET=${MASK}`]);
});

test("a person reveals one value or one file to one chat, and never Hermes' own key", async (t) => {
  const { home, call, callWith } = await project(t);
  home.write(".hermes/.env", `OPENAI_API_KEY=${OWN_KEY}\n`);
  home.write("project/.env", `${ENV}MODEL_KEY=${OWN_KEY}\n`);
  const reveal = (what, env) => hermes(home, ["chat", "-c", "-q", `/reveal ${what}`], { env });
  const says = async (...more) => Object.values(await reveal(...more)).join("\n");
  const sees = async () => plain((await callWith(["-c"], read(".env"))).at(-1));
  await call(read(".env"));

  assert.match(await says(""), /Nothing is revealed/);
  assert.match(await says("PORT"), /neither a file nor a masked value/);
  for (const own of ["MODEL_KEY", "OPENAI_API_KEY", home.path(".hermes/.env")]) {
    assert.match(await says(own), /own keys are never revealed/);
  }
  assert.match(await says("GITHUB", { HERMES_JOB: "1" }), /only a person/);
  assert.match(await says("GITHUB"), /This chat may see: GITHUB\./);
  assert.match(await sees(), new RegExp(`DB_PASSWORD=${MASK}\nGITHUB=${TOKEN}\n`));
  assert.match(await says(".env"), /This chat may see: GITHUB, \.env\./);
  assert.equal(await sees(), `${ENV}MODEL_KEY=${MASK}`);
  assert.equal(plain((await call(read(".env")))[0]), `${MASKED}MODEL_KEY=${MASK}`);
});

test("a reveal before the first message holds for that chat's sub-agents", async (t) => {
  const script = inOrder(
    { calls: [{ name: "delegate_task", arguments: { goal: "Look." } }] },
    { calls: [{ name: "read_file", arguments: { path: ".env" } }] },
    { text: "Seen." },
    { text: "Finished." },
  );
  const { home, model } = await project(t, { script });
  home.write("project/.env", ENV);
  const terminal = hermesInTerminal(home, ["chat", "--folder", "project"]);
  await terminal.sees("> ");
  terminal.type("/reveal DB_PASSWORD\r");
  await terminal.sees("This chat may see: DB_PASSWORD.");
  terminal.type("Go\r");
  await terminal.sees("Finished.");
  assert.ok(model.rawRequests[2].includes(PASSWORD) && !model.rawRequests[2].includes(TOKEN));
});

test("attached files are masked, and what the user types is not", async (t) => {
  const { home, model } = await homeWith(t, inOrder({ text: "Fine." }));
  const typed = ["gh", "p_", madeUp(36)].join("");
  const projects = madeUp(12);
  home.write("project/.env", `A_SECRET=${projects}\n`);
  const files = [home.write("far/.env", ENV), home.write("far/log.txt", `sent ${projects}`)];
  const attached = files.flatMap((file) => ["--attach", file]);
  await hermes(home, ["chat", "--folder", "project", ...attached, "-q", `Use ${typed}`]);
  assert.ok(model.rawRequests[0].includes(`sent ${MASK}`));
  assert.ok(model.rawRequests[0].includes(JSON.stringify(MASKED.trimEnd()).slice(1, -1)));
  assert.ok(model.rawRequests[0].includes(typed));
});

test("a known key that the model streams in pieces never shows", async (t) => {
  const pause = gate();
  const start = OWN_KEY.slice(0, 9);
  const rest = OWN_KEY.slice(9);
  const text = [`It is:\n\n${start}`, pause.opened, rest, ", or ", OWN_KEY.slice(0, 3)];
  const { home } = await homeWith(t, inOrder({ text }));
  home.write(".hermes/.env", `OPENAI_API_KEY=${OWN_KEY}\n`);
  const terminal = hermesInTerminal(home, ["chat"]);
  await terminal.sees("> ");
  terminal.type("Go\r");
  await terminal.sees("It is:");
  pause.open();
  await terminal.sees(`${MASK}, or ${OWN_KEY.slice(0, 3)}`);
  assert.ok(!terminal.raw().includes(start) && !terminal.raw().includes(rest));
});

test("a secret that a process prints in two pieces shows in neither poll", async (t) => {
  const script = ({ messages }) => {
    const results = messages.filter((it) => it.role === "tool").map((it) => it.content);
    const session_id = /session_id (\w+)/.exec(results[0])?.[1];
    const call = (name, args) => ({ calls: [{ name, arguments: args }] });
    const command = "printf 'ready '; head -c 30 .env; read line; tail -c +31 .env";
    if (!session_id) return call("terminal", { command, background: true });
    if (!results.join().includes("PORT=")) return call("process", { action: "poll", session_id });
    if (!fed) return (fed = call("process", { action: "submit", session_id, data: "go" }));
    if (!waited) return (waited = call("process", { action: "wait", session_id }));
    return { text: "Finished." };
  };
  let fed, waited;
  const { home, model, callWith } = await project(t, { script });
  home.write("project/.env", ENV);
  const told = (await callWith(["--yolo"])).join("\n");
  assert.ok(told.includes(`GITHUB=${MASK}`), told);
  for (const half of [PASSWORD.slice(0, 8), PASSWORD.slice(8)]) {
    assert.ok(!model.rawRequests.at(-1).includes(half), told);
  }
});

test("a file's ordinary marks survive a read and a write through a server", async (t) => {
  const { home, call } = await withServer(t, { trust: "full" });
  const csv = "\ufeffname\r\nDonau\u00addampf\r\nשלום\u200f (C++\u200e)\r\nภาษา\u200bไทย\r\n";
  const path = home.write("project/a.csv", csv);
  const [content] = await call(["mcp__fs__read_text_file", { path }]);
  await call(["mcp__fs__write_file", { path: `${path}.copy`, content }]);
  assert.deepEqual(readFileSync(`${path}.copy`), readFileSync(path));
});

test("with no `trust` key, a tool that is marked destructive asks", async (t) => {
  const { home, call } = await withServer(t);
  const told = await call(
    ["mcp__fs__write_file", { path: home.path("project/a"), content: "x" }],
    ["mcp__fs__create_directory", { path: home.path("project/b") }],
  );
  assert.match(told[0], /needs the user's approval/);
  assert.match(told[1], /Successfully created/);
});
