// What every terminal backend must do, tried through the built `hermes`.
import assert from "node:assert/strict";
import { randomInt } from "node:crypto";

import { processesWith } from "../programs.mjs";
import { scratch } from "../scratch.mjs";
import { until } from "../waiting.mjs";
import { startAgent } from "./agent.mjs";

const KEY = "sk-ours-0123456789abcdef";
const PASSED = "ghp_passed0123456789abcdef";
const OK = "[exit code 0]";

/** A number of seconds to sleep, by which the process is found again. */
function uniqueSleep() {
  const seconds = `${randomInt(1e8, 1e9)}`;
  const count = () => processesWith(`sleep ${seconds}`).length;
  return {
    // Quoted, so that only the sleep itself has these words in its command line.
    command: `sleep '${seconds}'`,
    runs: (many = 1) => until("the sleep runs", () => count() >= many),
    isOver: () => until("the sleep has ended", () => count() === 0),
  };
}

const idIn = (result) => /session_id (\w+): running/.exec(result)?.[1] ?? assert.fail(result);

/**
 * `setUp(home)` gives {terminal, env} for `startAgent`, the working `folder` as commands see it, and
 * `isClean()`, which says that nothing of the backend is left. A backend that cleans up by a time
 * limit after a SIGKILL has `wait()`, which lets that pass.
 */
export async function checkContract(t, setUp) {
  const begin = async (t) => {
    const home = scratch(t);
    const site = await setUp(home);
    home.write(".hermes/.env", `OPENAI_API_KEY=${KEY}\nPASSED_TOKEN=${PASSED}\n`);
    const terminal = { ...site.terminal, env_passthrough: ["PASSED_TOKEN"] };
    const env = { ...site.env, ANTHROPIC_API_KEY: `${KEY}-2` };
    return { site, agent: await startAgent(home, { terminal, env }) };
  };

  const { site, agent } = await begin(t);
  for (const [name, check] of Object.entries(CHECKS)) {
    await t.test(name, () => check(agent, site.folder));
  }
  await t.test("nothing outlives the program", async () => {
    const sleep = uniqueSleep();
    await agent.run(`${sleep.command} >/dev/null 2>&1 &`);
    await agent.run(sleep.command, { background: true });
    await sleep.runs(2);
    assert.equal((await agent.finish()).code, 0);
    await sleep.isOver();
    await until("the backend is cleaned up", site.isClean);
    assert.doesNotMatch(agent.model.rawRequests.at(-1), new RegExp(`${KEY}|${PASSED}`));
  });

  for (const signal of ["SIGINT", "SIGKILL"]) {
    await t.test(`nothing outlives a ${signal} in the middle of a command`, async (t) => {
      const [{ site, agent }, sleep] = [await begin(t), uniqueSleep()];
      const call = agent.run(`trap '' TERM HUP; ${sleep.command} & ${sleep.command}`);
      await sleep.runs(2);
      agent.running.child.kill(signal);
      await assert.rejects(call, /hermes ended/);
      if (signal === "SIGKILL") site.wait?.();
      await sleep.isOver();
      await until("the backend is cleaned up", site.isClean);
    });
  }
}

const CHECKS = {
  async "both streams come back in order, with the exit code"({ run }, folder) {
    assert.equal(
      await run("pwd; echo two >&2; printf three; exit 3"),
      `${folder}\ntwo\nthree\n[exit code 3]`,
    );
    const odd = `it's "$HOME" \\n \`x\` 100% 部署 😀 !`;
    assert.equal(await run(`cat <<'END'\n${odd}\nEND`), `${odd}\n${OK}`);
    assert.equal(await run("cat; echo no input"), `no input\n${OK}`);
    assert.match(await run("no-such-program"), /not found\n\[exit code 127]$/);
    assert.match(await run("echo 'open"), /\[exit code [12]]$/);
    assert.equal(
      await run(String.raw`printf '\033[31m1%%\r99%%\033[0m\nM\374ller'`),
      `99%\nMüller\n${OK}`,
    );
    assert.equal(
      await run(String.raw`printf 'id,name\r1,Ann\r2,Bo\r'`),
      `id,name\n1,Ann\n2,Bo\n${OK}`,
    );
  },

  async "the folder and exported variables carry over, and nothing else"({ run }, folder) {
    const moved = await run(
      `mkdir -p "a b/c" && cd "a b"; export KEPT='x\n"y' GONE=1 BASH_ENV=$PWD/rc; LOCAL=1\n` +
        "echo 'ls() { echo function; }' >rc; . ./rc; export -f ls 2>/dev/null || :",
    );
    assert.match(moved, new RegExp(`; now in ${folder}/a b]$`));
    await run("alias ls='echo alias'; unset GONE; exit 1");
    assert.equal(
      await run('pwd; echo "$KEPT|${GONE-unset}|${LOCAL-unset}"; ls'),
      `${folder}/a b\nx\n"y|unset|unset\nc\nrc\n${OK}`,
    );
    assert.equal(await run("pwd; cd /", { workdir: "c" }), `${folder}/a b/c\n${OK}`);
    assert.match(await run("pwd", { workdir: "missing" }), /^Not run: .*missing does not exist/);
    await run('rm -r "$PWD"');
    assert.match(await run("touch here"), /^Not run: .*a b does not exist/);
    assert.equal(await run("pwd; test ! -e here"), `${folder}\n${OK}`);
  },

  async "`ENV` carries over too, and `cd` follows links"({ run }, folder) {
    await run("export ENV=staging; mkdir -p deep/er; ln -s deep/er link");
    assert.equal(
      await run("echo $ENV; (cd link/.. && pwd); rm -r link deep"),
      `staging\n${folder}/deep\n${OK}`,
    );
  },

  async "the file tools work where the commands do"({ run, call }, folder) {
    const path = "src/it's a 部 $file.txt";
    const ok = async (tool, args, expected) => assert.match(await call(tool, args), expected);
    await ok("write_file", { path, content: "one\r\nneedle two\r\n" }, /\.txt/);
    await run("chmod 750 src/*; printf '\\000\\377' >src/binary; cd src");
    await ok("patch", { mode: "replace", path, old_string: "two", new_string: "三" }, /\.txt/);
    assert.equal(
      await run(`cat it* | tr '\\r' R; stat -c %a it*; ls -A | wc -l; cd ${folder}`),
      `oneR\nneedle 三R\n750\n2\n[exit code 0; now in ${folder}]`,
    );
    await ok("read_file", { path }, /1\W+one\n\s*2\W+needle 三/);
    await ok("read_file", { path: "src/missing" }, /no file|not exist/i);
    await ok("search_files", { pattern: "needle \\S", path: "src" }, /\$file\.txt[^]*needle 三/);
    await ok("search_files", { pattern: "(?i)NEEDLE|none", path: "src" }, /needle 三/);
    await ok("search_files", { pattern: "bin*", target: "files", path: "src" }, /src\/binary/);
    await run("printf 'Name\\r\\nM\\374ller\\r\\n' >src/latin.csv; ln -s latin.csv src/linked");
    await ok("search_files", { pattern: "Müller", path: "src" }, /csv:2:Müller\n.*linked:2:Müller/);
    await run("mkdir -p shelf; echo hay >shelf/a; ln -s ../shelf src/away; ln -s none src/broken");
    for (const more of [{ pattern: "hay" }, { pattern: "*.rs", target: "files" }]) {
      await ok(
        "search_files",
        { path: "src", ...more },
        /Skipped \S*away \(it is a link to a folder/,
      );
    }
    await ok("search_files", { pattern: "hay", path: "src" }, /Skipped \S*broken \(it is a broken/);
    await ok("search_files", { pattern: "hay", path: "src/away" }, /a:1:hay/);
    await run("rm -r shelf src/away src/broken");
    await ok("read_file", { path: "src/it’s a 部 $file.txt" }, /looks like it: .*it's a 部/);
    const rewrite = ["write_file", { path: "src/latin.csv", content: "new\n" }];
    await ok(...rewrite, /has not read it/);
    await ok("read_file", { path: "src/latin.csv" }, /2\|Müller/);
    await run("echo Meier >>src/latin.csv");
    await ok(...rewrite, /has changed since/);
    await ok("read_file", { path: "src/latin.csv" }, /3\|Meier/);
    await ok(...rewrite, /^Changed/);
    await call("write_file", { path: "large", content: "0123456789\n".repeat(10_000) });
    assert.equal(await run("wc -c <large"), `110000\n${OK}`);
  },

  async "our keys stay behind, and a passed one is masked"({ run }) {
    assert.equal(
      await run('echo "${OPENAI_API_KEY-none} ${ANTHROPIC_API_KEY-none} $PASSED_TOKEN"'),
      `none none ••••••••\n${OK}`,
    );
  },

  async "long output keeps its start and its end"({ run }) {
    const result = await run("seq 100000");
    assert.match(result, /^1\n2\n[^[]+\[… \d+ bytes left out …][^[]+\n100000\n\[exit code 0]$/);
    assert.ok(result.length < 51_000);
  },

  async "a child that holds stdout delays nothing, and lives on"({ run }) {
    const sleep = uniqueSleep();
    const loop = "until [ -e go ]; do echo more; sleep 0.1; done";
    assert.match(await run(`(${loop}; ${sleep.command}) & echo $! >child`), /\[exit code 0]$/);
    await run("touch go");
    await sleep.runs();
  },

  async "the time limit kills all that the command started"({ run }) {
    const sleep = uniqueSleep();
    const result = run(`echo begun; timeout 900 ${sleep.command} & ${sleep.command}`, {
      timeout: 3,
    });
    assert.match(await result, /\[Timed out after 3 s/);
    await sleep.isOver();
  },

  async "a background process is written to, read and closed"({ run, process }) {
    const id = idIn(
      await run('while read -r line; do echo "got $line"; done; seq 300; exit 7', {
        background: true,
        watch_patterns: ["got one two"],
      }),
    );
    assert.match(await process("list"), new RegExp(`${id} \\(running\\): while read`));
    await process("write", id, { data: "one " });
    let seen = await process("submit", id, { data: "two" });
    if (!seen.includes("has printed")) seen += await process("wait", id);
    assert.match(seen, /^got one two\n[^]*has printed "got one two"/m);
    assert.equal(await process("poll", id), `[${id}: running]`);
    assert.equal(await process("wait", id, { timeout: 1 }), `[${id}: running after 1 s]`);
    const rest = (await process("close", id)) + (await process("wait", id));
    assert.match(rest, /^300\n[^]*exit code 7]$/m);
    assert.equal(
      await process("log", id, { offset: 0, limit: 2 }),
      `got one two\n1\n[${id}: exit code 7; 2 of 301 lines, from offset 0]`,
    );
    assert.match(await process("log", id), /^101\n[^]*\n300\n/);
    assert.match(await process("submit", id), /^Nothing was sent.*has ended/);
  },

  async "kill ends a background process that ignores SIGTERM"({ run, process }) {
    const sleep = uniqueSleep();
    const command = `trap '' TERM; ${sleep.command} & ${sleep.command}`;
    const id = idIn(await run(command, { background: true }));
    await sleep.runs(2);
    assert.match(await process("kill", id), /: killed]$/);
    await sleep.isOver();
  },

  async "only `pty` gives a terminal"({ run, process }) {
    const probe = "if (: </dev/tty) 2>/dev/null && [ -t 0 ] && [ -t 1 ]; then echo tty; fi; exit 4";
    assert.equal(await run("(: </dev/tty) 2>/dev/null || [ -t 1 ] || echo none"), `none\n${OK}`);
    assert.equal(await run(probe, { pty: true }), "tty\n[exit code 4]");

    const sleep = uniqueSleep();
    const command = `read -r name </dev/tty; echo "hello $name"; trap '' HUP; ${sleep.command}`;
    const id = idIn(await run(command, { pty: true, background: true }));
    await process("submit", id, { data: "Ada" });
    await sleep.runs();
    await process("kill", id);
    await sleep.isOver();
    assert.match(await process("log", id), /^hello Ada$/m);
  },
};
