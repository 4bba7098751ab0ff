// Random changes by the file tools, by commands and by the published filesystem server, mixed with
// the user's edits and with kills. `SEED` runs one case, and `CASES` more of them.
import assert from "node:assert/strict";
import { existsSync, lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { read, run, write } from "../support/file-calls.mjs";
import { publishedServer } from "../support/programs.mjs";
import { toolResults } from "../support/scripted-model.mjs";
import { undoProject } from "../support/undo.mjs";
import { until } from "../support/waiting.mjs";

const { SEED, CASES = 3 } = process.env;
const SEEDS = SEED ? [Number(SEED)] : Array.from({ length: Number(CASES) }, (_, at) => at + 1);
const WAYS = ["tool", "command", "server", "killed"];
/** A change that comes this long after a kill is no longer taken for the killed call's. */
const AFTER_KILL_MS = 700;

function treeOf(folder, below = "", tree = {}) {
  for (const name of readdirSync(join(folder, below))) {
    const key = join(below, name);
    const path = join(folder, below, name);
    const stat = lstatSync(path);
    if (stat.isDirectory()) treeOf(folder, key, tree);
    const content = stat.isFile() ? readFileSync(path, "latin1") : "";
    tree[key] = { mode: stat.mode, content: stat.isSymbolicLink() ? readlinkSync(path) : content };
  }
  return tree;
}

function randomFrom(seed) {
  let state = seed * 7919;
  const below = (limit) => (state = (state * 48_271) % 2_147_483_647) % limit;
  return { below, pick: (list) => list[below(list.length)] };
}

/** The calls of one way of writing. Each also edits a line of `shared` that the user leaves alone. */
function callsOf(way, { below, pick }, folder) {
  const files = Object.entries(treeOf(join(folder, "agent")))
    .filter(([, { mode }]) => (mode & 0o170000) === 0o100000)
    .map(([name]) => `agent/${name}`);
  const old = pick(files);
  const fresh = `agent/new-${below(1e9)}`;
  const text = `agent ${below(1e9)}`;
  const line = readFileSync(join(folder, "shared"), "utf8").split("\n")[4 * below(4)];
  const server = (name, args) => [`mcp__fs__${name}`, args];
  const whole = (name) => join(folder, name);
  if (way === "tool") {
    const remove = `*** Begin Patch\n*** Delete File: ${old}\n*** End Patch`;
    return [
      write(`${fresh}/deep/file`, `${text}\r\n`),
      read(old),
      pick([write(old, text), ["patch", { mode: "patch", patch: remove }]]),
      ["patch", { mode: "replace", path: "shared", old_string: line, new_string: `${text};` }],
    ];
  }
  if (way === "server") {
    return [
      server("create_directory", { path: whole(fresh) }),
      server("write_file", { path: whole(pick([old, `${fresh}/file`])), content: text }),
      server("move_file", { source: whole(old), destination: whole(`${fresh}/moved`) }),
      server("edit_file", {
        path: whole("shared"),
        edits: [{ oldText: line, newText: `${text};` }],
      }),
    ];
  }
  const changes = [
    `rm ${old}; mkdir ${old}; echo ${text} > ${old}/inside`,
    `mv ${old} ${fresh}; ln -s ${fresh} ${old}`,
    `chmod 700 ${old}; mkdir ${fresh}`,
    `printf '\\351 ${text}' >> ${old}`,
    `cp -a agent ${fresh.slice(6)}; rm -r agent; mkdir agent; mv ${fresh.slice(6)} ${fresh}`,
  ];
  const wait = way === "killed" ? "; touch agent/waiting; sleep 60" : "";
  return [run(`${pick(changes)}; sed -i 's/^${line}$/${text};/' shared${wait}`)];
}

async function check(t, seed) {
  const random = randomFrom(seed);
  const servers = (home) => ({
    fs: { command: "node", args: [publishedServer("filesystem"), home.path("project")] },
  });
  const { home, model, start, say, turn } = await undoProject(t, { servers });
  const folder = home.path("project");
  for (const name of ["a", "b", "d/c", "d/e/f", ".hidden"]) {
    home.write(`project/agent/${name}`, `${name} ${random.below(1e9)}\n`);
  }
  home.write("project/shared", Array.from({ length: 16 }, (_, at) => `line ${at};\n`).join(""));
  home.write("project/user/0");
  const expected = treeOf(folder);

  const ways = [...WAYS, random.pick(WAYS.slice(0, 3))];
  const turns = ways.length;
  while (ways.length > 0) {
    const [way] = ways.splice(random.below(ways.length), 1);
    const calls = callsOf(way, random, folder);
    if (way === "killed") {
      const running = start(JSON.stringify(calls));
      await until("the command waits", () => existsSync(join(folder, "agent/waiting")));
      running.child.kill("SIGKILL");
      await running.ended;
      await sleep(AFTER_KILL_MS);
    } else {
      const { stderr } = await turn(...calls);
      const results = toolResults(model.requests.at(-1)).slice(-calls.length).join("\n");
      assert.match(stderr, /files changed/, results);
      assert.doesNotMatch(results, /Not run|Nothing was changed|Error|Cannot/);
    }
    // After a kill, one file with both their edits could not be told apart.
    if (way !== "killed") {
      const line = 2 + 4 * random.below(4);
      const text = `user ${random.below(1e9)};`;
      const edit = (content) => content.split("\n").with(line, text).join("\n");
      home.write("project/shared", edit(home.read("project/shared")));
      expected.shared.content = edit(expected.shared.content);
    }
    const name = `user/${random.below(3)}`;
    home.write(`project/${name}`, `user ${random.below(1e9)}`);
    expected[name] = treeOf(folder)[name];
  }

  const last = treeOf(folder);
  const { stdout, stderr } = await say(`/rollback ${turns}`);
  assert.deepEqual(treeOf(folder), expected, stdout + stderr);
  await say("/rollback undo");
  assert.deepEqual(treeOf(folder), last);
}

describe("a rollback restores exactly the agent's changes", { concurrency: 2 }, () => {
  for (const seed of SEEDS) test(`seed ${seed}`, (t) => check(t, seed));

  test("also when it is killed half-way", async (t) => {
    const { home, model, start, turn } = await undoProject(t);
    const names = Array.from({ length: 1500 }, (_, at) => `project/d/${1000 + at}`);
    names.forEach((name) => home.write(name, name));
    const before = treeOf(home.path("project"));
    await turn(run("rm -r d"));
    const running = start("/rollback");
    // Waiting without a pause, since the whole rollback takes a fraction of a second.
    const deadline = Date.now() + 60_000;
    while (!existsSync(home.path(names[0])) && Date.now() < deadline);
    running.child.kill("SIGKILL");
    await running.ended;
    t.diagnostic(`killed after ${readdirSync(home.path("project/d")).length} files`);
    await turn(read(".keep"));
    assert.deepEqual(treeOf(home.path("project")), before);
    assert.match(JSON.stringify(model.requests.at(-1).messages), /rolled back.*restored d\/1000/);
  });
});
