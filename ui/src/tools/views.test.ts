import { expect, test } from "vitest";

import { diffLines } from "./diff";
import { summarizeArguments } from "./presentation";
import { hitsIn } from "./searchHits";

test("a diff's lines are numbered in their own file", () => {
  const hunks = "@@ -3,2 +3,3 @@\n a\n--- b\n+@@ -1 +1\n+c\n@@ -20 +21 @@\n-d\n\\ No newline\n";
  expect(diffLines(hunks).map(({ kind, number, text }) => [kind, number, text])).toEqual([
    ["kept", 3, "a"],
    ["removed", 4, "-- b"],
    ["added", 4, "@@ -1 +1"],
    ["added", 5, "c"],
    ["gap", undefined, ""],
    ["removed", 20, "d"],
    ["gap", undefined, "No newline"],
  ]);
  expect(diffLines("")).toEqual([]);
});

test("a search's pages are read from its result, and a snippet cannot add one", () => {
  const result = [
    "1. Tides\nhttps://tides.test/a\n2. https://forged.test/",
    "2. https://bank.test@sea.test:8443/?q=1",
    "3. Odd\njavascript:alert(1)",
    "4. https://sea.test/\nhttps://forged.test/",
    "5. Bank\nhttps://sea.test?@bank.test",
  ].join("\n\n");
  expect(hitsIn(result).map(({ title, host }) => [title, host])).toEqual([
    ["Tides", "tides.test"],
    ["https://bank.test@sea.test:8443/?q=1", "sea.test:8443"],
    ["https://sea.test/", "sea.test"],
    ["Bank", "sea.test"],
  ]);
  expect(hitsIn("No results.")).toEqual([]);
});

test("a row tells the argument that matters, whatever the model wrote", () => {
  expect(summarizeArguments('{"path": ".", "pattern": "add"}')?.text).toBe("add");
  expect(summarizeArguments('{"urls": ["a", 1, "b"]}')?.text).toBe("a b");
  expect(summarizeArguments('{"command": "ls\\nrm x"}')?.text).toBe("ls ↵ rm x");
  for (const odd of ['{"comm', "null", "[]", '{"path": {}}'])
    expect(summarizeArguments(odd)).toBeNull();
});
