// Servers inside a real bubblewrap sandbox. Every file and listener here is the test's own.
import assert from "node:assert/strict";
import { once } from "node:events";
import { chmodSync, existsSync, mkdirSync, symlinkSync } from "node:fs";
import { createServer } from "node:net";
import { test } from "node:test";

import { hermes, hermesInTerminal, homeWith, startHermes } from "../support/command.mjs";
import { note } from "../support/notes-server.mjs";
import {
  processesWith,
  publishedServer,
  scriptedServer,
  serversConfig,
} from "../support/programs.mjs";
import { scratch } from "../support/scratch.mjs";
import { inOrder, toolResults } from "../support/scripted-model.mjs";
import { until } from "../support/waiting.mjs";

const SECRET = "the secret of this test";
const files = (sandbox) => ({
  command: "node",
  args: [publishedServer("filesystem"), "/"],
  trust: "full",
  sandbox,
});
const read = (path) => ["read_text_file", { path }];
const write = (path) => ["write_file", { path, content: "written" }];

/**
 * The results of the steps that `prepare` gives, as one turn gets them from the server `entry`.
 * The user allows each of the `questions`, so that only the sandbox is in the way.
 */
async function results(t, entry, questions, prepare) {
  const script = (_request, index) => {
    if (index === steps.length) return { text: "Fin." };
    return { calls: [{ name: `mcp__s__${steps[index][0]}`, arguments: steps[index][1] }] };
  };
  const { home, model } = await homeWith(t, script, () => ({ s: entry }));
  const steps = prepare(home);
  const terminal = hermesInTerminal(home, ["chat"]);
  await terminal.sees("> ");
  await until("the server is connected", async () => {
    terminal.type("/tools\r");
    await terminal.sees("skill_view");
    await terminal.sees("> ");
    return terminal.screen().includes("read_text_file");
  });
  terminal.type("Go\r");
  for (let asked = 0; asked < questions; asked += 1) {
    await terminal.sees("[y/N] ");
    terminal.type("y\r");
  }
  await terminal.sees("Fin.");
  assert.doesNotMatch(terminal.screen(), /warning/);
  return { home, said: toolResults(model.requests.at(-1)) };
}

function withFiles(home) {
  home.write("notes/in.txt", "a note");
  home.write("private/diary.txt", SECRET);
  home.write(".hermes/.env", `# ${SECRET}\n`);
  home.write(".local/share/keyrings/login.keyring", SECRET);
  mkdirSync(home.path("notes/out"));
  symlinkSync(home.path("private/diary.txt"), home.path("notes/link"));
  return home.path;
}

test("the published filesystem server, told to serve /, stays in its sandbox", async (t) => {
  const outside = ["notes/new.txt", "new.txt", "private/new.txt", ".hermes/new.txt"];
  const steps = (home) => {
    const path = withFiles(home);
    return [
      read(path("notes/in.txt")),
      write(path("notes/out/new.txt")),
      ...["private/diary.txt", ".hermes/.env", "notes/link"].map(path).map(read),
      ...outside.map(path).map(write),
    ];
  };
  const free = await results(t, files(false), 2, steps);
  assert.deepEqual(
    free.said.slice(2, 5).map((it) => it.includes(SECRET)),
    [true, true, true],
  );
  assert.equal(free.home.read("new.txt"), "written");

  const { home, said } = await results(
    t,
    files({ read: ["~/notes"], write: ["~/notes/out"] }),
    2,
    steps,
  );
  assert.deepEqual([said[0], home.read("notes/out/new.txt")], ["a note", "written"]);
  for (const refusal of said.slice(2)) assert.match(refusal, /ENOENT|EROFS|does not exist/);
  assert.deepEqual(outside.map(home.path).filter(existsSync), []);
});

test("Hermes' home and the keyrings stay hidden inside a listed folder", async (t) => {
  const { home, said } = await results(t, files({ write: ["~"] }), 5, (home) => {
    const path = withFiles(home);
    home.write(".hermes/profiles/work/.env", SECRET);
    return [
      read(path("private/diary.txt")),
      ...[".hermes/.env", ".hermes/profiles/work/.env", ".local/share/keyrings/login.keyring"]
        .map(path)
        .map(read),
      write(path(".hermes/config.yaml")),
      ["move_file", { source: path(".local"), destination: path("moved") }],
    ];
  });
  assert.equal(said[0], SECRET);
  for (const refusal of said.slice(1)) assert.match(refusal, /ENOENT|EROFS|EBUSY|does not exist/);
  assert.match(home.read(".hermes/config.yaml"), /mcp_servers/);
});

test("a loopback listener needs `network`, and the session's sockets are out of reach", async (t) => {
  const home = scratch(t);
  mkdirSync(home.path("run"));
  let visits = 0;
  const listen = async (...address) => {
    const server = createServer((socket) => socket.destroy(void (visits += 1)));
    t.after(() => server.close());
    await once(server.listen(...address), "listening");
    return server.address();
  };
  const { port } = await listen(0, "127.0.0.1");
  const bus = home.path("run/bus");
  const abstract = `\0${home.root}`;
  await Promise.all([listen(bus), listen(abstract)]);
  const reached = async (sandbox) => {
    home.config(serversConfig({ s: scriptedServer({ tools: [note("dial", "")] }, { sandbox }) }));
    const outcomes = [];
    for (const address of [{ host: "127.0.0.1", port }, { path: bus }, { path: abstract }]) {
      const words = ["mcp", "call", "s", "dial", JSON.stringify(address)];
      const { stdout, stderr } = await hermes(home, words, {
        env: { XDG_RUNTIME_DIR: home.path("run") },
      });
      outcomes.push((stdout + stderr).split("\n")[0]);
    }
    return outcomes;
  };
  assert.deepEqual(await reached({ read: ["~"], network: false }), [
    "ECONNREFUSED",
    "ENOENT",
    "ECONNREFUSED",
  ]);
  assert.equal(visits, 0);
  // Landlock hides the abstract socket. An older kernel refuses all Unix sockets, with EACCES.
  assert.match((await reached({ read: ["~"] })).join(), /^connected,(ENOENT,EPERM|EACCES,EACCES)$/);
  assert.deepEqual(await reached(false), ["connected", "connected", "connected"]);
});

test("a sandbox that cannot be enforced starts nothing, and says why", async (t) => {
  const home = scratch(t);
  mkdirSync(home.path("out"));
  symlinkSync(home.root, home.path("out/up"));
  const refusal = async (keys, env) => {
    const entry = { command: "/bin/sh", args: ["-c", `echo > ${home.path("ran")}`], ...keys };
    home.config(serversConfig({ s: entry }));
    const { code, stderr } = await hermes(home, ["mcp", "test", "s"], { env });
    assert.deepEqual([code, existsSync(home.path("ran"))], [1, false], stderr);
    return stderr;
  };
  for (const [keys, words] of [
    [{ sandbx: { network: false } }, /did you mean `sandbox`/],
    [{ sandbox: { netwrok: false } }, /did you mean `sandbox.network`/],
    [{ sandbox: { read: ["~/absent"] } }, /absent: it does not exist/],
    [{ sandbox: { read: ["notes"] } }, /not a whole path/],
    [{ sandbox: { read: ["~/.hermes/config.yaml"] } }, /Hermes' own files/],
    [{ sandbox: { read: ["~/out/up"], write: ["~/out"] } }, /a link that the server itself can/],
    [{ sandbox: {}, env: { A: "a\0b" } }, /NUL/],
  ]) {
    assert.match(await refusal(keys), words);
  }
  assert.match(
    await refusal({ sandbox: {} }, { PATH: home.path("bin") }),
    /bubblewrap is not installed/,
  );
  const denied = "#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2; exit 1\n";
  chmodSync(home.write("bin/bwrap", denied), 0o755);
  assert.match(
    await refusal({ sandbox: {} }, { PATH: home.path("bin") }),
    /could not be set up: bwrap: setting up uid/,
  );
});

test("a confined server gets its variables off the command line, and dies with the engine", async (t) => {
  const marker = `confined-${process.pid}`;
  const { home, model } = await homeWith(
    t,
    inOrder({ calls: [{ name: "mcp__s__inspect" }] }, new Promise(() => {})),
    () => ({
      s: scriptedServer(
        { marker, child: true, stubborn: true },
        { sandbox: {}, env: { COLOUR: `${marker}-teal` } },
      ),
    }),
  );
  const { child } = startHermes(home, ["chat", "-q", "go"]);
  await until("the call is answered", () => model.requests[1]);
  const { env } = JSON.parse(toolResults(model.requests[1])[0]);
  assert.equal(env.COLOUR, `${marker}-teal`);
  assert.ok(env.HOME.startsWith(home.path(".hermes/cache/sandboxes/")), env.HOME);
  assert.deepEqual(processesWith(`${marker}-teal`), []);
  assert.ok(processesWith(marker).length >= 3);
  child.kill("SIGKILL");
  await until("no process is left", () => processesWith(marker).length === 0);
});
