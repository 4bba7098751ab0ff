import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { startSshd } from "../support/backends/sshd.mjs";
import { hermes } from "../support/command.mjs";
import { read, run, write } from "../support/file-calls.mjs";
import { publishedServer, scriptedServer } from "../support/programs.mjs";
import { toolResults } from "../support/scripted-model.mjs";
import { undoProject } from "../support/undo.mjs";
import { until } from "../support/waiting.mjs";

const numbered = (count) => Array.from({ length: count }, (_, at) => `line ${at + 1}\n`).join("");
const storeHolds = (home, text) =>
  readdirSync(home.path(".hermes/checkpoints"), { withFileTypes: true })
    .filter((entry) => entry.isFile())
    .some(({ name }) => readFileSync(home.path(`.hermes/checkpoints/${name}`)).includes(text));

describe("checkpoints", { concurrency: 2 }, () => {
  test("a turn is summed up, shown, taken back and brought again", async (t) => {
    const { home, model, turn, say } = await undoProject(t);
    home.write("project/a.txt", numbered(20));
    home.write("project/old.txt", "moved\n");
    home.write("project/picture.bin", "\0\x01");
    await turn(read("a.txt"));
    assert.ok(!existsSync(home.path(".hermes/checkpoints")), "reading opens nothing");
    assert.match((await say("/rollback")).stderr, /Only changes that the agent has made/);

    const { stdout, stderr } = await turn(
      write("sub/b.txt", "one\ntwo\n"),
      run("sed -i 's/^line 2$/second/' a.txt; mv old.txt new.txt; rm picture.bin"),
    );
    assert.equal(stdout, "Finished.\n");
    assert.match(stderr, /◆ 4 files changed, \+3 −1/);
    const diff = (await say("/diff")).stdout;
    assert.match(diff, /a\.txt \+1 -1\n.*-line 2\n {2}\+second\n/s);
    assert.match(diff, /new\.txt.*renamed from old\.txt.*picture\.bin.*deleted, binary.*\+two/s);
    assert.doesNotMatch((await say("/diff sub")).stdout, /a\.txt/);

    home.write("project/a.txt", home.read("project/a.txt").replace("line 19", "mine"));
    assert.deepEqual((await say("/rollback")).stdout.split("\n"), [
      "◆ Rolled back 5 files.",
      "  merged a.txt: the later edits are kept",
      "  removed new.txt",
      "  restored old.txt",
      "  restored picture.bin",
      "  removed sub/b.txt",
      "  /rollback undo brings the changes back.",
      "",
    ]);
    assert.equal(home.read("project/a.txt"), numbered(20).replace("line 19", "mine"));
    await turn(read("a.txt"));
    assert.match(JSON.stringify(model.requests.at(-1).messages), /rolled back.*restored old\.txt/);
    assert.match((await say("/diff")).stdout, /rolled back/);

    assert.match((await say("/rollback undo")).stdout, /Undid the rollback of 5 files/);
    assert.match(home.read("project/a.txt"), /second.*mine/s);
    assert.match((await say("/rollback sub/b.txt")).stdout, /1 file\.\n {2}removed sub\/b\.txt/);
    assert.match((await say("/rollback none.txt")).stderr, /no recorded turn .* none\.txt/);
    for (const count of ["0", "-1", "99999999999999999999999"]) {
      assert.match((await say(`/rollback ${count}`)).stderr, /\/rollback \[N\|PATH\|undo\]/);
    }
  });

  test("a number counts the turns that changed files, and /undo offers its own", async (t) => {
    const { home, turn, say } = await undoProject(t);
    for (const word of ["1", "2", "3", "4", "5"]) await turn(run(`echo ${word} >> log`));
    await turn(run("touch -c nothing"));
    await say("/rollback 2");
    assert.equal(home.read("project/log"), "1\n2\n3\n");
    const undone = await say("/undo 5");
    assert.match(undone.stderr, /Took back 5 exchanges\. .*1 file .*\(log\)\. \/rollback takes/);
    await say("/rollback");
    assert.equal(home.read("project/log"), "1\n");
  });

  test("a long file that is replaced or deleted is recoverable", async (t) => {
    const { home, turn, say } = await undoProject(t);
    const long = numbered(450).replaceAll("\n", ` ${"x".repeat(60)}\r\n`);
    const paths = [home.write("project/replaced", long), home.write("outside/deleted", long)];
    await turn(...paths.map(read));
    const patch = `*** Begin Patch\n*** Delete File: ${paths[1]}\n*** End Patch`;
    await turn(write("replaced", "short\n"), ["patch", { mode: "patch", patch }]);
    assert.deepEqual([home.read("project/replaced"), existsSync(paths[1])], ["short\r\n", false]);
    await say("/rollback");
    assert.deepEqual([home.read("project/replaced"), home.read("outside/deleted")], [long, long]);
  });

  test("old and new secrets are masked, and keys and .git stay out of the store", async (t) => {
    const { home, turn, say } = await undoProject(t, { folder: "." });
    home.write(".env", "DB_PASSWORD=first-Zq81xLm4\n");
    home.write(".ssh/id_ed25519", "private-key-material");
    home.write(".git/HEAD", "ref: refs/heads/in-git");
    home.write("next", "DB_PASSWORD=second-Kp72wYn5\n");
    const command = "mv next .env; echo more >> .env";
    await turn(["terminal", { command, access: { unconfined: true } }]);
    const { stdout } = await say("/diff");
    assert.match(stdout, /\.env.*DB_PASSWORD=.*\+more/s);
    assert.doesNotMatch(stdout, /Zq81xLm4|Kp72wYn5/);
    const kept = ["private-key-material", "in-git", "base_url", "Zq81xLm4"];
    assert.deepEqual(
      kept.filter((text) => storeHolds(home, text)),
      ["Zq81xLm4"],
    );
    await say("/rollback");
    assert.equal(home.read(".env"), "DB_PASSWORD=first-Zq81xLm4\n");
    assert.deepEqual(readdirSync(home.path(".git")), ["HEAD"]);
  });

  test("what a background process writes before the turn ends is the turn's", async (t) => {
    const command = "until [ -e go ]; do sleep 0.05; done; echo late > late; sleep 60";
    const script = async ({ messages }) => {
      if (messages.at(-1).role === "user") {
        return { calls: [{ name: "terminal", arguments: { command, background: true } }] };
      }
      home.write("project/go");
      await until("it has written", () => existsSync(home.path("project/late")));
      return { text: "Done." };
    };
    const { home, say } = await undoProject(t, { script });
    await say("go");
    assert.match((await say("/rollback")).stdout, /left late: the change may not be the agent's/);
    assert.match((await say("/rollback late")).stdout, /removed late/);
  });

  test("what the user saves while a command runs outlasts a rollback", async (t) => {
    const { home, start, say } = await undoProject(t);
    const waiting = "echo new > begun; until [ -e go ]; do sleep 0.05; done; echo new > result";
    home.write("project/work.sh", waiting);
    home.write("project/mine.txt", "old\n");
    const running = start(JSON.stringify([run("touch named; cp named copy; sh work.sh mine.txt")]));
    await until("it has begun", () => existsSync(home.path("project/begun")));
    // The save is to be more than a second away from the command's start and from its end.
    await sleep(1200);
    home.write("project/mine.txt", "mine\n");
    await sleep(1200);
    home.write("project/go");
    await running.ended;
    const { stdout } = await say("/rollback");
    assert.match(stdout, /left mine\.txt: the change may not be the agent's.*removed copy/s);
    assert.equal(home.read("project/mine.txt"), "mine\n");
  });

  test("a command that names all that it writes is blamed for nothing else", async (t) => {
    const { home, start, say } = await undoProject(t);
    execFileSync("mkfifo", [home.path("project/pipe")]);
    const running = start(JSON.stringify([run("echo a > begun; cat pipe > result")]));
    await until("it has begun", () => existsSync(home.path("project/begun")));
    home.write("project/mine.txt", "mine\n");
    await writeFile(home.path("project/pipe"), "go");
    await running.ended;
    assert.match((await say("/rollback")).stdout, /left mine\.txt.*removed begun.*removed result/s);
    assert.equal(home.read("project/mine.txt"), "mine\n");
  });

  test("what a server changes outside the working folder is taken back", async (t) => {
    const servers = (home) => {
      home.write("notes/a.md", "old\n");
      return { fs: { command: "node", args: [publishedServer("filesystem"), home.path("notes")] } };
    };
    const { home, turn, say } = await undoProject(t, { servers });
    home.write("notes/trips/rome.md", "Rome\n");
    const edits = [{ oldText: "old", newText: "new" }];
    const { stderr } = await turn(
      ["mcp__fs__edit_file", { path: home.path("notes/a.md"), edits }],
      ["mcp__fs__write_file", { path: "b.md", content: "b\n" }],
      ["mcp__fs__move_file", { source: "trips", destination: "moved" }],
    );
    assert.equal(home.read("notes/a.md") + home.read("notes/moved/rome.md"), "new\nRome\n");
    assert.match(stderr, /files changed/);
    await say("/rollback");
    assert.equal(home.read("notes/a.md") + home.read("notes/trips/rome.md"), "old\nRome\n");
    assert.ok(!existsSync(home.path("notes/b.md")));
  });

  test("with no checkpoint a command asks, and a file tool records its own file", async (t) => {
    const { home, model, say } = await undoProject(t);
    const unattended = async (...calls) => {
      const args = ["chat", "--folder", home.path("project"), "-q", JSON.stringify(calls)];
      await hermes(home, args);
      return toolResults(model.requests.at(-1));
    };
    home.write("project/big", "x".repeat(2 << 20));
    home.config(`${model.config}checkpoints: {max_total_size_mb: 1}\n`);
    const [refused] = await unattended(run("rm big"), write("new", "text"));
    assert.match(refused, /^Not run/);
    assert.match(
      (await hermes(home, ["chat", "-c", "--folder", "project", "-q", "/rollback"])).stdout,
      /removed new/,
    );

    home.config(model.config);
    home.write(".hermes/checkpoints/checkpoints.db", "damaged".repeat(9000));
    assert.match((await unattended(run("rm big")))[0], /^Not run/);
    assert.ok(existsSync(home.path("project/big")));
    await say("[]");
    assert.match((await say("/diff")).stderr, /could not be used: .*\.hermes\/checkpoints/);
  });

  test("checkpoints go with their chat", async (t) => {
    const { home, turn } = await undoProject(t);
    home.write("project/diary", "dear-diary");
    const [, id] = /session: (\S+)/.exec((await turn(run("rm diary"))).stderr);
    assert.ok(storeHolds(home, "dear-diary"));
    assert.equal((await hermes(home, ["sessions", "delete", id, "--yes"])).code, 0);
    assert.ok(!storeHolds(home, "dear-diary"));
  });

  test("a sub-agent's changes are its parent's, also when the turn then fails", async (t) => {
    const script = ({ messages }) => {
      const isChild = messages[1].content.startsWith("You are a sub-agent");
      if (messages.at(-1).role === "tool") {
        return isChild ? { text: "Done." } : { status: 400, error: "no more" };
      }
      const [name, args] = isChild ? run("echo x > child") : ["delegate_task", { goal: "write" }];
      return { calls: [{ name, arguments: args }] };
    };
    const { home, say } = await undoProject(t, { script });
    const { code, stderr } = await say("go");
    assert.equal(code, 1);
    assert.match(stderr, /1 file changed, \+1 −0/);
    assert.match((await say("/rollback")).stdout, /removed child/);
    assert.deepEqual(readdirSync(home.path("project")), [".keep"]);
  });

  test("on another backend the file tools are covered", async (t) => {
    const { home, model, turn, say } = await undoProject(t);
    const { terminal, env } = await startSshd(home);
    home.config(`${model.config}terminal: ${JSON.stringify(terminal)}\n`);
    const folder = home.path("remote/workspace");
    Object.assign(home.env, env);
    const there = (script) => execFileSync("sh", ["-ec", script], { cwd: folder }).toString();
    there("printf 'old\\r\\n' > 'a b.sh'; chmod 750 'a b.sh'");
    await turn(read("a b.sh"));
    const { stderr } = await turn(write("a b.sh", "new\n"), write("made/deep/c", "c\n"));
    assert.match(stderr, /2 files changed, \+2 −1/, toolResults(model.requests.at(-1)).join());
    assert.match((await say("/diff made")).stdout, /^ {2}made\/deep\/c \+1/);
    assert.match((await say("/rollback")).stdout, /restored a b\.sh\n {2}removed made\/deep\/c/);
    assert.equal(there("stat -c %a 'a b.sh'; cat 'a b.sh'; [ ! -e made ]"), "750\nold\r\n");
  });
});

test("a rollback removes the backup that a plain command made", async (t) => {
  const { home, turn, say } = await undoProject(t);
  home.write("project/a.txt", "a\n");
  await turn(["terminal", { command: "sed -i.bak s/a/b/ a.txt" }]);
  assert.equal(home.read("project/a.txt.bak"), "a\n");
  await say("/rollback");
  assert.equal(existsSync(home.path("project/a.txt.bak")), false);
});

test("a large folder that a server only lists is not copied", async (t) => {
  const servers = () => ({ s: scriptedServer({ tools: [{ name: "list" }] }) });
  const { home, turn } = await undoProject(t, { servers });
  for (const name of "abcd") home.write(`Documents/${name}.bin`, randomBytes(3e6));
  await turn(["mcp__s__list", { path: home.path("Documents") }]);
  const kilobytes = parseInt(execFileSync("du", ["-sk", home.path(".hermes/checkpoints")]));
  assert.ok(kilobytes < 3000, `${kilobytes} kB`);
});
