// The terminal in a real PowerShell. Windows without Git picks it unasked; elsewhere the config does.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { startAgent } from "../support/backends/agent.mjs";
import { project } from "../support/built-in-tools.mjs";
import { hermes } from "../support/command.mjs";
import { run as command } from "../support/file-calls.mjs";
import { scratch } from "../support/scratch.mjs";
import { undoProject } from "../support/undo.mjs";
import { until } from "../support/waiting.mjs";

const terminal = process.platform === "win32" ? {} : { shell: "powershell" };
const shellKey = terminal.shell ? `  shell: ${terminal.shell}\n` : "";
const OK = "[exit code 0]";
const NODE = `& '${process.execPath}'`;
const PYTHON = process.platform === "win32" ? "python" : "python3";

async function start(t, env) {
  const home = scratch(t);
  const agent = await startAgent(home, { terminal, env });
  home.after(agent.finish);
  return { home, ...agent };
}

function isAlive(id) {
  try {
    return process.kill(id, 0);
  } catch {
    return false;
  }
}

test("the model is told of PowerShell, and gets its exit codes and errors as plain text", async (t) => {
  const { run, model } = await start(t);
  const tool = model.requests[0].tools.find((it) => it.function.name === "terminal").function;
  assert.match(tool.description, /^Run a .*PowerShell .*not bash/);
  assert.doesNotMatch(JSON.stringify(tool), /sudo|Confined|"pty"/);

  assert.equal(await run(`${NODE} -e 'process.exit(3)'`), "[exit code 3]");
  assert.equal(await run(`${NODE} -e 'console.error(1)'`), `1\n${OK}`);
  assert.match(await run("Get-Location; exit 7"), /hermes-test-[^]*\[exit code 7]$/);
  const missing = await run("'before'; Get-Item nope");
  assert.match(missing, /^before\n[^]*Cannot find path[^]*\[exit code 1]$/);
  assert.ok(!missing.includes("CLIXML") && !missing.includes("\x1b"), missing);
  assert.match(await run("nope1; nope2"), /nope1[^]*nope2[^]*\[exit code 1]$/);
  assert.match(await run("throw 'boom'"), /boom[^]*\[exit code 1]$/);
  assert.match(await run("'ran' |"), /empty pipe[^]*\[exit code 1]$/);
  assert.match(await run("Read-Host name"), /NonInteractive[^]*\[exit code 1]$/);
});

const skip =
  process.env.WINEPREFIX && "PowerShell crashes under Wine 8 on such an error in a `try`";

test("an error of .NET ends the command with its message", { skip }, async (t) => {
  const { run } = await start(t);
  assert.match(await run("[int]'a'"), /Cannot convert[^]*\[exit code 1]$/);
});

test("the folder and the variables carry over, and any text gets through", async (t) => {
  const { home, run } = await start(t, { GONE: "here" });
  const folder = "日本 [語] it's";
  home.write(`${folder}/a.txt`, "中文🙂");
  assert.equal(
    await run(`cd -LiteralPath "${folder}"; $env:WORD = 'é="部"'; $env:GONE = $null`),
    `[exit code 0; now in ${home.path(folder)}]`,
  );
  assert.equal(
    await run(`gc a.txt; $env:WORD; "[$env:GONE]"; @'\n"\\" '$x' %OS%\n'@ # ${"x".repeat(50_000)}`),
    `中文🙂\né="部"\n[]\n"\\" '$x' %OS%\n${OK}`,
  );
  home.write(
    "echo.js",
    "console.log(process.argv[2], fs.readFileSync(0, 'utf8').trim())".replace(
      "fs",
      "require('fs')",
    ),
  );
  assert.equal(
    await run(`$a = '東京' | ${NODE} echo.js 'Zoë 部'; $a`, { workdir: ".." }),
    `Zoë 部 東京\n${OK}`,
  );
  assert.equal(await run(`${PYTHON} -c "print('日本語 中文 🙂')"`), `日本語 中文 🙂\n${OK}`);
  assert.match(await run("ls", { workdir: "missing" }), /^Not run: the folder .* does not exist/);
});

test("what a program writes in cp932 or cp936 is readable", async (t) => {
  const { home, run } = await start(t);
  home.write("bytes.js", "process.stdout.write(Buffer.from(process.argv[2], 'hex'))");
  for (const [hex, text] of [
    ["837483408343838b82aa8ca982c282a982e882dc82b982f1", "ファイルが見つかりません"],
    ["cfb5cdb3d5d2b2bbb5bdd6b8b6a8b5c4cec4bcfe", "系统找不到指定的文件"],
  ]) {
    assert.equal(await run(`${NODE} bytes.js '${hex}0d0a'`), `${text}\n${OK}`);
  }
});

test("a background process takes input, and a kill or a timeout ends what it started", async (t) => {
  const { home, run, process: act } = await start(t);
  home.write(
    "serve.js",
    "console.log('id', process.pid); process.stdin.pipe(process.stdout); setInterval(Date, 1000)",
  );
  const idIn = (text) => Number(text.match(/id (\d+)/)[1]);
  const seen = async (id, pattern) => {
    // Each call differs, since the tenth equal one with an equal result would stop the turn.
    let limit = 100;
    const log = () => sleep(200).then(() => act("log", id, { limit: (limit += 1) }));
    await until(`${id} prints ${pattern}`, async () => pattern.test(await log()));
    return act("log", id);
  };

  await run(`${NODE} serve.js`, { background: true });
  const server = idIn(await seen("proc_1", /id \d+\n/));
  await act("submit", "proc_1", { data: "こんにちは" });
  await seen("proc_1", /こんにちは/);
  assert.ok(isAlive(server));
  assert.match(await act("kill", "proc_1"), /killed/);
  await until("the server has ended", () => !isAlive(server));

  await run("exit [Console]::In.ReadLine().Length", { background: true });
  await act("submit", "proc_2", { data: "部屋" });
  assert.match(await act("wait", "proc_2"), /exit code 2]$/);

  const late = await run(`${NODE} serve.js`, { timeout: 20 });
  assert.match(late, /Timed out after 20 s/);
  await until("it has ended", () => !isAlive(idIn(late)));
});

test("a program that a command leaves running lives until Hermes ends", async (t) => {
  const home = scratch(t);
  const { run, finish } = await startAgent(home, { terminal });
  home.write("stay.js", "setInterval(Date, 1000)");
  const started = await run(
    `(Start-Process '${process.execPath}' stay.js -PassThru -NoNewWindow).Id`,
  );
  const id = Number.parseInt(started);
  assert.equal(await run(`(Get-Process -Id ${id}).Id`), `${id}\n${OK}`);
  await finish();
  await until("it has ended", () => !isAlive(id));
});

test("only plain reading runs unasked, and Hermes' home and the deny rules hold", async (t) => {
  const config = `${shellKey}approvals: {deny: ["git push*"]}\n`;
  const { home, call, callWith } = await project(t, { config });
  home.write("project/a.txt", "one\ntwo\n");
  const [read, ...asked] = await call(
    command("Get-Content a.txt | Select-Object -Last 1"),
    command("echo a\\; rm a.txt"),
    command("Get-Content ..\\.hermes\\config.yaml"),
  );
  assert.equal(read, `two\n${OK}`);
  for (const result of asked) assert.match(result, /^Not run: .*approval/);
  const [own, denied] = await callWith(
    ["--yolo"],
    command("Set-Content ..\\.hermes\\config.yaml x"),
    command("if (1) { git.exe push }"),
  );
  assert.match(own, /^Not run: .*approval/);
  assert.match(denied, /approvals\.deny/);
  assert.ok(existsSync(home.path("project/a.txt")));
  assert.match((await hermes(home, ["doctor", "--offline"])).stdout, /commands ask/);
});

test("what PowerShell changes is rolled back", async (t) => {
  const { home, model, turn, say } = await undoProject(t);
  home.config(`${model.config}terminal: ${JSON.stringify(terminal)}\n`);
  home.write("project/a.txt", "mine");
  await turn(command("Remove-Item a.txt; 'new' > b.txt"));
  assert.ok(existsSync(home.path("project/b.txt")) && !existsSync(home.path("project/a.txt")));
  await say("/rollback 1");
  assert.equal(home.read("project/a.txt"), "mine");
  assert.ok(!existsSync(home.path("project/b.txt")));
});
