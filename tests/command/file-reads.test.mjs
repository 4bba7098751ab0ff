// Nothing is written over that a chat has not seen.
import assert from "node:assert/strict";
import { appendFileSync, existsSync } from "node:fs";
import { test } from "node:test";

import { patch, read, replace, write } from "../support/file-calls.mjs";
import { project } from "../support/built-in-tools.mjs";

const lines = (count) => Array.from({ length: count }, (_, i) => `line ${i + 1}.\n`).join("");

test("a line that the user saves after a read is not lost, in any later process", async (t) => {
  const { home, call, callWith } = await project(t);
  const goOn = async (...calls) => (await callWith(["-c"], ...calls)).slice(-calls.length);
  const path = home.write("project/notes", "one\n");
  await call(read("notes"));
  appendFileSync(path, "the user's\n");
  const refused = await goOn(
    write("notes", "new\n"),
    patch("*** Delete File: notes"),
    replace("notes", "one", "1"),
    write("notes", "new\n"),
  );
  for (const index of [0, 1, 3]) assert.match(refused[index], /has changed since this chat read/);
  assert.equal(home.read("project/notes"), "1\nthe user's\n");

  await goOn(read("notes"));
  // The chat knows what it has written or patched since.
  await goOn(write("notes", "a\n"), replace("notes", "a", "b"), write("notes", "c\n"));
  assert.equal(home.read("project/notes"), "c\n");
  assert.match((await call(write("notes", "another chat's\n")))[0], /has not read it/);
});

test("a whole file is replaced or deleted only once all of it has been read", async (t) => {
  const { home, call } = await project(t);
  home.write("project/long", lines(1200));
  home.write("project/wide", `${"x".repeat(12_000)}\nend\n`);
  for (const name of ["source", "target"]) home.write(`project/${name}`, `${name}\n`);
  const remove = patch("*** Delete File: long");
  const move = patch("*** Move File: source -> target");
  const told = await call(
    ...[write("long", "x"), remove, patch("*** Add File: long", "+x"), move],
    ...[read("long"), read("long", { offset: 1001 }), remove, read("wide"), write("wide", "x")],
    ...[read("long", { offset: 501 }), remove, read("target"), move, write("target", "x")],
    ...[read("wide", { column: 10_001 }), patch("*** Add File: wide", "+x"), write(".keep", "x")],
  );
  for (const index of [0, 1, 2, 3, 13]) assert.match(told[index], /Read it (again )?first/);
  assert.match(told[6], /read only a part of .*long. Read the rest first, from offset 501,/);
  assert.match(told[8], /from offset 1 and column 10001,/);
  assert.equal(told[10], "Deleted long (+0 -1200)");
  assert.ok(!existsSync(home.path("project/source")));
  const now = ["target", "wide", ".keep"].map((name) => home.read(`project/${name}`));
  assert.deepEqual(now, ["source\n", "x\n", "x"]);
});

test("eight processes patch one file, and every patch lands", async (t) => {
  const projects = [await project(t), await project(t)];
  const path = projects[0].home.write("project/shared", lines(40));
  const runs = Array.from({ length: 8 }, (_, run) => {
    const numbers = [1, 2, 3, 4, 5].map((it) => run * 5 + it);
    const calls = numbers.map((it) => replace(path, `line ${it}.`, `done ${it}.`));
    // Two homes share no lock file.
    return projects[run % 2].callWith(["--yolo"], ...calls);
  });
  await Promise.all(runs);
  assert.equal(projects[0].home.read("project/shared"), lines(40).replaceAll("line", "done"));
});

test("line numbers and cut marks from read_file are not written, but data with bars is", async (t) => {
  const { home, call, callWith } = await project(t);
  home.write("project/short", "alpha\n\nbeta\n");
  home.write("project/wide", "x".repeat(12_000));
  home.write("project/long", lines(501));
  const [short, wide, long] = await call(read("short"), read("wide"), read("long"));
  const unnumbered = (text) => text.replaceAll(/^\d+\|/gm, "");
  const told = await callWith(
    ["-c"],
    write("short", short.replace("beta", "gamma")),
    write("copy", short),
    patch("*** Add File: copy", ...short.split("\n").map((line) => `+${line}`)),
    write("copy", unnumbered(wide)),
    write("copy", unnumbered(long)),
    write("data.psv", "id|name\n1|Ann\n2|Bo\n"),
    write("data.psv", "id|name\n1|Ann\n2|Cy\n"),
  );
  told.slice(3, 6).forEach((text) => assert.match(text, /has the line numbers that read_file/));
  told.slice(6, 8).forEach((text) => assert.match(text, /has the mark of a cut/));
  assert.ok(!existsSync(home.path("project/copy")));
  assert.equal(home.read("project/short"), "alpha\n\nbeta\n");
  assert.equal(home.read("project/data.psv"), "id|name\n1|Ann\n2|Cy\n");
});
