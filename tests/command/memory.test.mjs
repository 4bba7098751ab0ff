import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { test } from "node:test";

import { hermes, homeWith } from "../support/command.mjs";
import { calling, followsJson } from "../support/json-model.mjs";
import { offeredTools } from "../support/scripted-model.mjs";

const NOTES = ".hermes/memories/MEMORY.md";
const USER = ".hermes/memories/USER.md";

// Without `--yolo`, a change that nobody is there for would be held.
const ask = async (home, text, ...more) =>
  (await hermes(home, ["--yolo", "chat", "-q", text, ...more])).stdout;
const remember = (home, args) => ask(home, calling("memory", { target: "memory", ...args }));
const promptOf = (model) => model.requests.at(-1).messages[0].content;

test("a chat keeps the memory that it began with, after a restart too", async (t) => {
  const { home, model } = await homeWith(t, followsJson);
  home.write(".hermes/.env", "SHOP_API_KEY=hunter2-hunter2\n");
  home.write(NOTES, "\ufeffUses pnpm § not npm.\r\n§\r\nTwo\r\nlines, hunter2-hunter2\r\n§ \r\n");
  await ask(home, calling("memory", { target: "user", action: "add", content: "Lives in 東京." }));
  assert.equal(home.read(USER), "Lives in 東京.");
  const first = model.requests[0].messages[0].content;
  assert.ok(first.includes("Uses pnpm § not npm.\n§\nTwo\nlines, ••••••••\n</memory>"), first);
  await ask(home, "again", "--continue");
  assert.equal(promptOf(model), first);

  const change = { target: "memory", action: "replace", old_text: "pnpm", content: "Uses bun." };
  const { stderr } = await hermes(home, ["--yolo", "chat", "-q", calling("memory", change)]);
  assert.match(stderr, /MEMORY.md \+1 -1\n.*-Uses pnpm § not npm.\n.*\+Uses bun.\n/s);
  assert.equal(home.read(NOTES), "Uses bun.\n§\nTwo\nlines, hunter2-hunter2");
  assert.match(promptOf(model), /Lives in 東京/);

  home.config(`${model.config}memory: {user_profile_enabled: false}\n`);
  const refused = calling("memory", { target: "user", action: "remove", old_text: "Lives" });
  assert.match(await ask(home, refused, "--continue"), /switched this target off/);
  assert.doesNotMatch(promptOf(model), /東京/);
  assert.match(promptOf(model), /Uses pnpm/);

  await hermes(home, ["tools", "disable", "memory"]);
  await ask(home, "hello");
  assert.doesNotMatch(promptOf(model), /<memory/);
  assert.ok(!offeredTools(model.requests.at(-1)).includes("memory"));
});

test("a change that is too long, unclear or secret changes nothing", async (t) => {
  const { home, model } = await homeWith(t, followsJson);
  home.config(`${model.config}memory: {memory_char_limit: 30}\n`);
  home.write(".hermes/.env", "SHOP_API_KEY=hunter2-hunter2\n");
  const before = "Likes tea.\n§\nLikes 緑茶.";
  home.write(NOTES, before);
  const add = (content) => ({ action: "add", content });
  const remove = (old_text) => ({ action: "remove", old_text });
  const refusals = [
    [add("Likes coffee."), /hold 38 characters, and its limit is 30.*Likes tea/s],
    [remove("Likes"), /2 entries have that text/],
    [remove(""), /0 entries/],
    [{ operations: [remove("tea"), remove("coffee")] }, /0 entries/],
    [add("hunter2-hunter2"), /secret/],
    [add("Token ghp_a1b2c3d4e5f6g7h8i9j0k1l2"), /secret/],
    [add(" \n§\n"), /empty/],
    [{ action: "replace", content: "x" }, /missing field `old_text`/],
    [{ ...add("x"), target: "../USER" }, /unknown variant/],
  ];
  for (const [change, expected] of refusals) {
    assert.match(await remember(home, change), expected);
    assert.equal(home.read(NOTES), before);
  }
  assert.ok(!existsSync(home.path(USER)));

  const swap = [add("Likes\u202e coffee."), add("Likes 緑茶."), remove("tea")];
  assert.match(await remember(home, { operations: swap }), /Saved.*25 of 30/);
  assert.equal(home.read(NOTES), "Likes 緑茶.\n§\nLikes coffee.");

  home.write(NOTES, `Short.\n§\n${"long ".repeat(20)}END`);
  const over = await hermes(home, [
    "--yolo",
    "chat",
    "-q",
    calling("memory", { target: "memory", ...remove("Short") }),
  ]);
  assert.match(over.stderr, /MEMORY.md is long, so the model gets its first 30/);
  assert.doesNotMatch(promptOf(model), /END/);
  assert.equal(home.read(NOTES), `${"long ".repeat(20)}END`);
});

test("processes that write at once lose no entry", async (t) => {
  const entries = (who) => Array.from({ length: 15 }, (_, at) => `${who}${at}`);
  const { home } = await homeWith(t, ({ messages }) => {
    if (messages.at(-1).role === "tool") return { text: "Done." };
    const add = (content) => ({
      name: "memory",
      arguments: { target: "memory", action: "add", content },
    });
    return { calls: entries(messages.at(-1).content).map(add) };
  });
  const writers = ["a", "b", "c", "d"];
  await Promise.all(writers.map((who) => ask(home, who)));
  assert.deepEqual(home.read(NOTES).split("\n§\n").sort(), writers.flatMap(entries).sort());
});

test("a change beside `operations`, or with no action, is not dropped in silence", async (t) => {
  const { home } = await homeWith(t, followsJson);
  const operations = [{ action: "add", content: "Two" }];
  for (const given of [{ action: "add", operations }, {}]) {
    assert.match(await remember(home, { content: "One", ...given }), /Not saved: give either/);
  }
  await remember(home, { action: "add", content: "", operations });
  assert.equal(home.read(NOTES), "Two");
});
