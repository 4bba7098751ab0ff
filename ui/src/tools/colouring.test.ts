import fc from "fast-check";
import { expect, test } from "vitest";

import { colour, type ColouredSpan } from "./colouring";
import { diffLines } from "./diff";

const joined = (spans: ColouredSpan[]): string => spans.map(({ text }) => text).join("");

test("the words that differ are marked, and a comment keeps its colour over lines", () => {
  const hunks =
    "@@ -1,3 +1,4 @@\n /* a\n b */\n-const tea = brew(80);\n+// Hotter.\n+const tea = brew(95);\n";
  const lines = colour(diffLines(hunks), "src/tea.ts");
  const changed = lines.map((spans) => joined(spans.filter((span) => span.changed)));
  expect(changed).toEqual(["", "", "80", "", "95"]);
  expect(lines[1]?.[0]).toEqual({ text: "b */", className: "hljs-comment" });
  expect(lines[4]?.find(({ text }) => text === "95")?.className).toBe("hljs-number");
});

test("colouring never changes a line's text", () => {
  const word = fc.constantFrom(
    "let",
    " ",
    "x",
    "`",
    '"',
    "/*",
    "*/",
    "部署",
    "😀",
    "\t",
    "\r",
    "<b>",
    "1",
  );
  const line = fc.tuple(fc.constantFrom("+", "-", " ", "\\"), fc.string({ unit: word }));
  const path = fc.constantFrom("a.js", "a.py", "a.html", "a.md", "Makefile", "constructor", "a.");
  fc.assert(
    fc.property(fc.array(line), path, (rows, name) => {
      const lines = diffLines(rows.map((row) => row.join("")).join("\n"));
      expect(colour(lines, name).map(joined)).toEqual(lines.map(({ text }) => text));
    }),
    { seed: 15, numRuns: 300 },
  );
});
