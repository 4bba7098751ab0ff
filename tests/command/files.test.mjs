import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { chmodSync, copyFileSync, existsSync, lstatSync, readdirSync } from "node:fs";
import { readFileSync, statSync, symlinkSync } from "node:fs";
import { test } from "node:test";

import fc from "fast-check";

import { patch, read, replace, search, write } from "../support/file-calls.mjs";
import { project } from "../support/built-in-tools.mjs";

const NEEDS_YES = /^Not run: this tool needs the user's approval/;
const utf16 = (text) => Buffer.from(text, "utf16le");

test("a file is read in pages, and what is no text says so", async (t) => {
  const { home, call } = await project(t);
  home.write("project/long", Array.from({ length: 600 }, (_, i) => `line ${i + 1}\n`).join(""));
  home.write("project/wide", "x".repeat(5000));
  home.write("project/binary", Buffer.from([0, 1, 2, 0, 0, 255, 0, 0, 3, 4, 5, 6]));
  copyFileSync(new URL("../fixtures/sales.xlsx", import.meta.url), home.path("project/s.xlsx"));
  execFileSync("mkfifo", [home.path("project/pipe")]);
  const told = await call(
    read("long"),
    read("long", { offset: "599", limit: 5 }),
    read("long", { offset: 601 }),
    ...["wide", ".keep", "binary", "pipe", ".", "missing", "s.xlsx"].map((name) => read(name)),
    write("s.xlsx", "text"),
    ["read_file", {}],
  );
  assert.match(
    told[0],
    /^1\|line 1\n.*500\|line 500\n\[Lines 1-500 of 600. Go on with offset 501/s,
  );
  assert.equal(told[1], "599|line 599\n600|line 600");
  assert.equal(told[2], "`offset` is 601, but the file has 600 lines.");
  assert.equal(told[3], `1|${"x".repeat(5000)}`);
  assert.equal(told[4], "[The file is empty.]");
  assert.match(told[5], /12 bytes, and no text/);
  assert.match(told[6], /not a regular file/);
  assert.match(told[7], /is a folder/);
  assert.match(told[8], /There is no file/);
  assert.match(told[9], /^1\|.*\n2\|/);
  assert.match(told[10], /is not a text file. Nothing was changed/);
  assert.match(told[11], /missing field `path`/);
});

test("an edit keeps line ends, encoding and mode, and every other byte", async (t) => {
  const { home, call } = await project(t);
  const forms = {
    crlf: (text) => Buffer.from(text.replaceAll("\n", "\r\n")),
    cr: (text) => Buffer.from(text.replaceAll("\n", "\r")),
    marked: (text) => Buffer.from(`\ufeff${text}`),
    powershell: (text) => utf16(`\ufeff${text.replaceAll("\n", "\r\n")}`),
    python: (text) => Buffer.from(text.replaceAll("\n", "\r\r\n")),
    bigEndian: (text) => utf16(`\ufeff${text}`).swap16(),
    latin: (text) => Buffer.from(text, "latin1"),
  };
  const before = "café one\ntwo\nthree\n";
  const after = "café 1\n1½\n2\nthree\n";
  const names = Object.keys(forms);
  for (const name of names) {
    for (const tool of "pw")
      chmodSync(home.write(`project/${tool}/${name}`, forms[name](before)), 0o750);
  }
  home.write("project/mixed", "a\r\nb\nc\r\nd");
  symlinkSync("mixed", home.path("project/link"));
  const told = await call(
    ...names.map((name) => read(`p/${name}`)),
    replace("p/latin", "one", "一"),
    ...names.map((name) => replace(`p/${name}`, "one\ntwo", "1\n1½\n2")),
    ...names.flatMap((name) => [read(`w/${name}`), write(`w/${name}`, after)]),
    replace("link", "c", "C"),
  );
  for (const [index, name] of names.entries()) {
    assert.equal(told[index], "1|café one\n2|two\n3|three", name);
    for (const path of [`p/${name}`, `w/${name}`].map((it) => home.path(`project/${it}`))) {
      assert.deepEqual(readFileSync(path), forms[name](after), path);
      assert.equal(statSync(path).mode & 0o777, 0o750);
    }
  }
  assert.match(told[names.length], /saved in windows-125\d, which lacks a character/);
  assert.equal(home.read("project/mixed"), "a\r\nb\nC\r\nd");
  assert.ok(lstatSync(home.path("project/link")).isSymbolicLink());
  assert.deepEqual(readdirSync(home.path("project/p")).sort(), names.toSorted());
});

test("an ambiguous or failing patch changes nothing", async (t) => {
  const { home, call } = await project(t);
  const text = "x = 1\n  y = aaa\nx = 1\n";
  home.write("project/a", text);
  chmodSync(home.write("project/locked", "old\n"), 0o444);
  symlinkSync("a", home.path("project/link"));
  const told = await call(
    replace("a", "x = 1", "x = 2"),
    replace("a", "aa", "b"),
    replace("a", "\ty = aaa", "z"),
    patch("*** Update File: a", "@@", "-x = 1", "+x = 2"),
    patch("*** Add File: new", "+hi", "*** Update File: a", "@@", "-nowhere", "+x"),
    patch("*** Add File: new", "+hi", "*** Update File: locked", "@@", "-old", "+new"),
    patch("*** Add File: a", "+hi"),
    patch("*** Delete File: link"),
    patch("--- a/a", "+++ b/a"),
    patch("*** Update File: a", "@@ nowhere", "-  y = aaa", "+z"),
    patch("*** Update File: a", "@@ x = 1", "-x = 1", "+z"),
    patch("*** Update File: a", "@@ -3,0 +4 @@ y = aaa", "+z"),
    write("folder/", ""),
  );
  const expected = [
    /fits 2 places \(line 1, 3\).* Nothing was changed/,
    /fits 2 places/,
    /differs only in spacing from the text at line 2/,
    /a: hunk 1 fits 2 places/,
    /a: hunk 1 does not match/,
    /read-only/,
    /exists already/,
    /is a link/,
    /Line 2 of the patch is out of place/,
    /a text after @@ that is not in the file/,
    /fits 2 places/,
    /does not say where/,
    /names a folder/,
  ];
  expected.forEach((pattern, index) => assert.match(told[index], pattern));
  assert.equal(home.read("project/a"), text);
  assert.deepEqual(readdirSync(home.path("project")).sort(), [".keep", "a", "link", "locked"]);
});

test("one patch adds, edits, moves and deletes, and calls on one path go in order", async (t) => {
  const { home, call } = await project(t);
  chmodSync(home.write("project/run.sh", "f() {\n  x\n}\ng() {\n  x\n}"), 0o755);
  home.write("project/old", "gone\n");
  const [, ...told] = await call(
    read("old"),
    patch(
      ...[
        "*** Update File: run.sh",
        "*** Move to: bin/run.sh",
        "@@ g() {",
        "-  x",
        "+  y",
        " }",
        "+g",
      ],
      ...["", "*** Add File: notes/新.md", "+one", "+one", "*** Delete File: old"],
    ),
    replace("notes/新.md", "one", "two", { replace_all: true }),
    read("notes/新.md"),
  );
  assert.equal(home.read("project/bin/run.sh"), "f() {\n  x\n}\ng() {\n  y\n}\ng");
  assert.equal(statSync(home.path("project/bin/run.sh")).mode & 0o777, 0o755);
  assert.deepEqual(readdirSync(home.path("project")).sort(), [".keep", "bin", "notes"]);
  assert.deepEqual(told.slice(1), ["Changed notes/新.md (+2 -2)", "1|two\n2|two"]);
});

test("any hunk gives the lines that it describes, in the file's own form", async (t) => {
  const { home, call } = await project(t);
  const marks = fc.array(fc.constantFrom(" ", "-", "+"), { maxLength: 6 });
  const shapes = fc.tuple(marks, marks, fc.constantFrom("\n", "\r\n"), fc.boolean());
  const cases = fc
    .sample(shapes, { seed: 7, numRuns: 60 })
    .map(([above, below, end, ends], index) => {
      const lines = [...above, " ", " ", ...below].map((mark, number) => `${mark}行 ${number}`);
      const side = (dropped) => lines.filter((it) => it[0] !== dropped).map((it) => it.slice(1));
      const file = (dropped) => side(dropped).join(end) + (ends ? end : "");
      home.write(`project/${index}`, file("+"));
      return { edit: patch(`*** Update File: ${index}`, "@@", ...lines), expected: file("-") };
    });
  await call(...cases.map(({ edit }) => edit));
  for (const [index, { edit, expected }] of cases.entries()) {
    assert.equal(home.read(`project/${index}`), expected, edit[1].patch);
  }
});

test("a search goes by content or name, in pages, and skips what git ignores", async (t) => {
  const { home, call } = await project(t);
  home.write(".gitignore", "*\n");
  home.write("project/.gitignore", "built/\n");
  home.write("project/built/a.js", "needle\n");
  home.write("project/.github/ci.yml", "needle\n");
  home.write("project/src/a.js", "before\r\nneedle 1\r\nafter\r\nneedle 2\r\n");
  home.write("project/src/b.txt", utf16("\ufeffneedle 部署\n"));
  const told = await call(
    search("needle"),
    search("needle", { limit: 1, offset: 1, context: 1 }),
    search("\\d$", { output_mode: "count" }),
    search("(?i)NEEDLE", { output_mode: "files_only", file_glob: "*.{js,txt}" }),
    search("*.js", { target: "files" }),
    search("nowhere"),
    search("("),
    search("x", { path: "missing" }),
  );
  assert.deepEqual(told.slice(0, 6), [
    ".github/ci.yml:1:needle\nsrc/a.js:2:needle 1\nsrc/a.js:4:needle 2\nsrc/b.txt:1:needle 部署",
    "src/a.js-1-before\nsrc/a.js:2:needle 1\nsrc/a.js-3-after\n[There is more. Go on with offset 2.]",
    "src/a.js:2",
    "src/a.js\nsrc/b.txt",
    "src/a.js",
    "No matches.",
  ]);
  assert.match(told[6], /^Bad pattern/);
  assert.match(told[7], /There is no file or folder/);
});

test("writing outside the working folder, or to a start-up file, asks", async (t) => {
  const { home, call, callWith } = await project(t);
  home.write("project/moved", "x\n");
  symlinkSync(home.root, home.path("project/up"));
  symlinkSync(home.path("dangling"), home.path("project/link"));
  symlinkSync(home.write("project/dot/rc"), home.path(".bashrc"));
  home.write("project/.venv/bin/activate");
  const outside = [
    ".venv/bin/ls",
    "tools/activate",
    "~/.bashrc",
    "dot/rc",
    "../a",
    "~/b",
    "up/c",
    "link",
    "new/../../d",
    "../project2/e",
    ".git/config",
  ];
  const told = await call(
    ...outside.map((path) => write(path, "x")),
    patch("*** Update File: moved", "*** Move to: ../f"),
  );
  told.forEach((text) => assert.match(text, NEEDS_YES));
  assert.deepEqual(readdirSync(home.root).sort(), [".bashrc", ".hermes", "project"]);
  await callWith(["--yolo"], write("../a", "x"));
  assert.equal(home.read("a"), "x");
});

test("Hermes' own files ask in every mode, and its secrets stay hidden", async (t) => {
  const key = "sk-test-0123456789abcdefghijklmnop";
  const { home, model, callWith } = await project(t, { config: "approvals:\n  mode: off\n" });
  home.write(".hermes/.env", `OPENAI_API_KEY=${key}\n`);
  home.write("project/app.ini", `key=${key}\nport=1\n`);
  symlinkSync(home.path(".hermes"), home.path("project/link"));
  const told = await callWith(
    ["--yolo"],
    read("~/.hermes/.env"),
    read("link/config.yaml"),
    read("/proc/self/environ"),
    search("KEY", { path: "link" }),
    write("~/.hermes/SOUL.md", "x"),
    replace("../.hermes/config.yaml", "off", "manual"),
    search("OPENAI", { path: "~" }),
    read("app.ini"),
    write("app.ini", "key=••••••••\nport=2\n"),
    replace("app.ini", "port=1", "port=2"),
    replace("app.ini", "sk-test-", "sk-test- "),
  );
  for (const index of [0, 1, 2, 3, 5]) assert.match(told[index], NEEDS_YES);
  assert.match(told[4], /^Held: /);
  assert.match(told[6], /^No matches.\n\[Skipped link, \S*\.hermes \(it is private/);
  assert.equal(told[7], "1|key=••••••••\n2|port=1");
  assert.match(told[8], /stands for a secret that is hidden/);
  assert.match(told[10], /`old_string` is not in the file/);
  assert.equal(home.read("project/app.ini"), `key=${key}\nport=2\n`);
  assert.ok(!existsSync(home.path(".hermes/SOUL.md")));
  assert.ok(!model.rawRequests.join().includes(key));
  assert.ok(!readFileSync(home.path(".hermes/state.db")).includes(key));
});
