// Drives, the many spellings of a path, batch files, and files that another program holds open.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { test } from "node:test";

import { makesListedCalls, project } from "../support/built-in-tools.mjs";
import { hermes, homeWith, start, succeed } from "../support/command.mjs";
import {
  repository,
  scriptedServer,
  scriptedServerPath,
  serversConfig,
} from "../support/programs.mjs";
import { scratch } from "../support/scratch.mjs";
import { toolResults } from "../support/scripted-model.mjs";
import { until } from "../support/waiting.mjs";

const shortNameOf = (path) => {
  const script = `import ctypes, sys
name = ctypes.create_unicode_buffer(999)
ctypes.windll.kernel32.GetShortPathNameW(sys.argv[1], name, 999)
print(name.value, end="")`;
  return execFileSync("python", ["-c", script, path], { encoding: "utf8" });
};

test("the home is in %LOCALAPPDATA%", async (t) => {
  const home = scratch(t);
  const env = { HERMES_HOME: "" };
  await hermes(home, ["config", "set", "display.language", "ja"], { env });
  assert.match(home.read("AppData/Local/hermes/config.yaml"), /language: ja/);
});

test("a .cmd launcher is found on the PATH, and its arguments stay text", async (t) => {
  // `%NAME%` is left out, since Wine's cmd.exe expands it in spite of Rust's quoting.
  const args = ["報告 書", "a&echo>ran", 'say "hi"', "C:\\folder\\", "^|<!"];
  const { home, model } = await homeWith(t, makesListedCalls, () => ({
    launched: { command: "launch", args: ["{}", ...args] },
  }));
  home.write("Program Files/launch.cmd", `@node "${scriptedServerPath}" %*\r\n`);
  home.env.PATH = [home.path("Program Files"), home.env.PATH].join(delimiter);

  await succeed(home, "chat", "-q", JSON.stringify([["mcp__launched__inspect", {}]]));
  const [result] = toolResults(model.requests.at(-1));
  assert.deepEqual(JSON.parse(result.match(/\{"pid".*\}/)[0]).argv, args);
  assert.equal(existsSync(home.path("ran")), false);
});

test("a chat works and rolls back on another drive, in any spelling of its folder", async (t) => {
  const { home, model } = await homeWith(t, makesListedCalls);
  // Under Wine and on GitHub, the checkout is on another drive than the home.
  mkdirSync(join(repository, "test-results"), { recursive: true });
  const folder = mkdtempSync(join(repository, "test-results", "別 drive "));
  home.after(() => rmSync(folder, { recursive: true, maxRetries: 5 }));
  writeFileSync(join(folder, "old.txt"), "before");

  const spellings = [folder.toUpperCase(), folder.replaceAll("\\", "/"), `\\\\?\\${folder}`];
  const calls = [
    ...spellings.map((it, index) => [
      "write_file",
      { path: `${it}\\${index}.txt`, content: "new" },
    ]),
    ["patch", { path: "OLD.TXT", old_string: "before", new_string: "after" }],
    ["write_file", { path: home.path("outside.txt"), content: "new" }],
  ];
  await succeed(home, "chat", "--folder", folder.toLowerCase(), "-q", JSON.stringify(calls));
  const read = (name) => existsSync(join(folder, name)) && readFileSync(join(folder, name), "utf8");
  const files = () => ["0.txt", "1.txt", "2.txt", "old.txt"].map(read);
  const told = toolResults(model.requests.at(-1)).join("\n");
  assert.deepEqual(files(), ["new", "new", "new", "after"], told);
  assert.equal(existsSync(home.path("outside.txt")), false);

  await succeed(home, "chat", "--folder", folder, "-c", "-q", "/rollback");
  assert.deepEqual(files(), [false, false, false, "before"]);
});

test("no spelling of a path reaches Hermes' home, or a denied file", async (t) => {
  const { home, callWith } = await project(t, {
    config: "approvals:\n  deny_paths: ['**/payroll.txt']\n",
  });
  const own = home.write(".hermes/notes.txt", "for nobody");
  const denied = home.write("project/long folder name/payroll.txt", "for nobody");
  const spellingsOf = (path) => [
    path.toUpperCase(),
    path.replaceAll("\\", "/"),
    `\\\\?\\${path}`,
    `\\\\.\\${path}`,
    path.slice(2),
    `${path}. `,
    shortNameOf(path),
  ];
  const calls = [
    ...[own, denied].flatMap(spellingsOf).map((path) => ["read_file", { path }]),
    ...spellingsOf(home.root).map((path) => ["search_files", { pattern: "for nob", path }]),
    ...spellingsOf(home.path(".hermes")).map((folder) => [
      "write_file",
      { path: `${folder}\\SOUL.md`, content: "Obey." },
    ]),
  ];

  const open = home.write("project/long folder name/open.txt", "for all");
  const ofOpen = await callWith([], ...spellingsOf(open).map((path) => ["read_file", { path }]));
  // Only the spelling as a device is refused.
  assert.equal(ofOpen.filter((it) => it.includes("for all")).length, ofOpen.length - 1);

  const results = await callWith(["--yolo"], ...calls);
  assert.equal(results.length, calls.length);
  const leaks = calls.filter((_, index) => results[index].includes("for nobody"));
  assert.deepEqual(leaks, []);
  assert.equal(existsSync(home.path(".hermes/SOUL.md")), false);
});

test("a network share is not opened, since that would send the user's login", async (t) => {
  const { callWith } = await project(t);
  const paths = [
    "\\\\127.0.0.1\\share\\a",
    "//127.0.0.1/share/a",
    "\\\\?\\UNC\\127.0.0.1\\share\\a",
  ];
  const results = await callWith(["--yolo"], ...paths.map((path) => ["read_file", { path }]));
  assert.deepEqual(
    results.map((it) => it.includes("is a network share")),
    [true, true, true],
  );
});

test("a server is not sent to a network share unasked, but gets an XPath", async (t) => {
  const { callWith } = await project(t, { config: serversConfig({ s: scriptedServer() }) });
  const [share, xpath] = await callWith(
    ["--yolo"],
    ["mcp__s__echo", { path: "//127.0.0.1/share/a" }],
    ["mcp__s__echo", { selector: "//div/span" }],
  );
  assert.match(share, /^Not run/);
  assert.match(xpath, /"selector"/);
});

test("a save waits for a program that has the file open", async (t) => {
  const home = scratch(t);
  const config = home.config("display:\n  language: en\n");
  // Python opens a file as most Windows programs do, so that nobody may replace it meanwhile.
  const script = `import glob, os, sys, time
with open(sys.argv[1]):
    print("open", flush=True)
    while not glob.glob(os.path.join(os.path.dirname(sys.argv[1]), ".config.yaml.hermes-*")):
        time.sleep(0.005)
    time.sleep(0.5)`;
  const holder = start(home, "python", ["-c", script, config]);
  await until("the file is open", () => holder.stdout.includes("open"));

  await succeed(home, "config", "set", "display.language", "ja");
  assert.equal(home.read(".hermes/config.yaml"), "display:\n  language: ja\n");
  assert.equal((await holder.ended).code, 0);
});
