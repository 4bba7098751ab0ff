// What the search finds beyond the words of the query. tests/full has its scores on real tools.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { runTurn, searchCall, serving } from "../../benches/tool-search/searching.mjs";
import { hermesProgram, repository } from "../support/programs.mjs";
import { inOrder } from "../support/scripted-model.mjs";

/** For each query, the names that it finds among tools with these descriptions, the best first. */
async function found(descriptions, queries) {
  const tools = Object.entries(descriptions).map(([name, description]) => ({ name, description }));
  const script = inOrder({ calls: queries.map(searchCall) }, { text: "Done." });
  const always = "tools: {tool_search: on}\n";
  const results = await runTurn(hermesProgram, serving({ s: tools }), script, always);
  for (const text of results) assert.match(text, /^(mcp__s__|No tool matches)/);
  return results.map((text) => text.match(/(?<=^mcp__s__)\w+/gm) ?? []);
}

async function assertFirst(descriptions, cases) {
  const results = await found(descriptions, Object.keys(cases));
  assert.deepEqual(
    results.map(([first]) => first),
    Object.values(cases),
  );
}

const ENGLISH = {
  t1: "Gives the weather in a city.",
  t2: "Books a visit to a doctor.",
  t3: "Plays a song.",
  t4: "Deletes an invoice.",
};

test("an English query finds tools that are described in Chinese, in either script", () =>
  assertFirst(
    { t1: "查询城市的天气", t2: "預訂飛機的座位", t3: "播放音乐", t4: "删除发票" },
    { weather: "t1", "airplane seat": "t2", music: "t3", "remove an invoice": "t4" },
  ));

test("a Chinese query finds tools that are described in English", () =>
  assertFirst(ENGLISH, { 明天北京天气怎么样: "t1", 我想看醫生: "t2", 把发票删除: "t4" }));

test("a query finds a tool of like meaning that has none of its words, and no other", async () => {
  const results = await found(ENGLISH, ["physician", "music", "zebra", "qzxv"]);
  assert.deepEqual(results, [["t2"], ["t3"], [], []]);
});

test("a word itself counts for more than a rare synonym", async () => {
  const common = Object.fromEntries([1, 2, 3, 4].map((n) => [`t${n}`, "Gets a report."]));
  const [names] = await found({ ...common, rare: "Retrieves a report." }, ["get report"]);
  assert.deepEqual(names, ["t1", "t2", "t3", "t4", "rare"]);
});

test("words from all over the dictionary, its first and last too, find their English", async () => {
  const table = join(repository, "crates", "tool-search", "data", "chinese_words.tsv");
  const rows = readFileSync(table, "utf8")
    .match(/^[^#\n].*/gm)
    .map((line) => line.split("\t"));
  const keys = rows.map(([word]) => word);
  assert.deepEqual(keys, keys.toSorted());
  const sample = keys.filter((_, index) => index % 400 === 0 || index === keys.length - 1);
  // Most stems are their own stems, so one of a word's stems at least is matched.
  const english = new Map(rows);
  const tools = Object.fromEntries(sample.map((word, index) => [`t${index}`, english.get(word)]));
  const results = await found(tools, sample);
  const missed = sample.filter((_, index) => !results[index].includes(`t${index}`));
  assert.deepEqual(missed, []);
});
