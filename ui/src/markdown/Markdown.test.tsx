import { fireEvent, screen, waitFor } from "@testing-library/react";
import fc from "fast-check";
import type { Nodes } from "hast";
import { expect, test } from "vitest";

import { mockEngine, renderInApp } from "../testing/page";
import { Markdown } from "./Markdown";
import { parseMarkdown } from "./parse";
import { NO_PARTS, settle } from "./settle";
import { StreamingMarkdown } from "./StreamingMarkdown";

const show = (source: string) => renderInApp(<Markdown source={source} />).container;

function formulas(node: Nodes): unknown[] {
  if (node.type === "element" && node.tagName === "x-math") return [node.properties.tex];
  return "children" in node ? node.children.flatMap(formulas) : [];
}

test.each(["<script>alert(1)</script>", '<img src="x" onerror="alert(1)">', "a <b>c</b>"])(
  "raw HTML stays text: %s",
  (source) => {
    const page = show(source);
    expect([page.textContent, page.querySelector("script, img, b")]).toEqual([source, null]);
  },
);

test.each(["javascript:alert(1)", "JaVaScRiPt:alert(1)", "file:///a", "data:text/html,a", "/a"])(
  "a link to %s stays text",
  (address) => {
    const page = show(`[here](${address})`);
    expect([page.textContent, page.querySelector("a, [role=link]")]).toEqual(["here", null]);
  },
);

test("a remote image is a link that needs a click", () => {
  const sent = mockEngine();
  const page = show("![chart](https://example.com/a.png?data=private)");
  expect([page.querySelector("img, [src], [href]"), sent("app_open_link")]).toEqual([null, []]);
  fireEvent.click(screen.getByRole("link", { name: "chart (example.com)" }));
  expect(sent("app_open_link")).toEqual([{ url: "https://example.com/a.png?data=private" }]);
});

test("a web link is handed to the system browser, from the keyboard too", () => {
  const sent = mockEngine();
  show("[manual](https://example.com/manual)");
  fireEvent.keyDown(screen.getByRole("link"), { key: "Enter" });
  expect(sent("app_open_link")).toEqual([{ url: "https://example.com/manual" }]);
});

test("bold that ends in Chinese punctuation shows no asterisks", () => {
  const page = show("**合计：**三项");
  expect([page.textContent, page.querySelector("strong")?.textContent]).toEqual([
    "合计：三项",
    "合计：",
  ]);
});

test.each([
  "$5 and $10",
  "from $5-$10",
  "US$5 or US$6",
  "价格是$5，折后$4",
  "$HOME/$USER",
  "**$5** or **$6**",
  "`$x$`",
  "```\n$$x$$\n```",
  String.raw`\$x\$`,
  String.raw`see \[1\]`,
  "| a | b |\n|-|-|\n| $5 | 6$ |",
])("prices and the like are not math: %s", (source) => {
  expect(formulas(parseMarkdown(source, ""))).toEqual([]);
});

test.each([
  ["$a_1 * b_1 * c$", "a_1 * b_1 * c"],
  ["It costs $5, and $x$ is unknown", "x"],
  ["设$x^2$为", "x^2"],
  [String.raw`so \(a \\ b\) holds`, String.raw`a \\ b`],
  ["$$x$$", "x"],
  ["\\[\na\n=\n- b\n\\]", "a\n=\n- b"],
  ["> $$\n> a\n> $$", "a"],
  ["| a |\n|-|\n| $x$ |", "x"],
])("math is found in %s", (source, tex) => {
  expect(formulas(parseMarkdown(source, ""))).toEqual([tex]);
});

test("math is typeset, code is coloured, and a broken formula stays as written", async () => {
  const page = show("$x^2$ and $\\frac{$\n\n```js\nconst a = 1\n```\n\n$x^$");
  await waitFor(
    () => {
      expect(page.querySelector("msup")).not.toBeNull();
      expect(page.querySelector(".hljs-keyword")?.textContent).toBe("const");
    },
    { timeout: 30_000 },
  );
  expect(page.textContent).toContain("$x^$");
});

test("no text makes the parser fail or leaves a placeholder behind", () => {
  const piece = fc.constantFrom(
    "$",
    "$$",
    "\\(",
    "\\)",
    "\\[",
    "\\]",
    "`",
    "```",
    "\n",
    "\n\n",
    " ",
    "x",
    "*",
    "|",
    "[",
    "](",
    ")",
    "> ",
    "<a>",
    "\uFDD0",
    "0",
  );
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 24, size: "max" }), (pieces) => {
      expect(JSON.stringify(parseMarkdown(pieces.join(""), ""))).not.toMatch(/[\uFDD0\uFDD1]/);
    }),
  );
});

test("a reply that arrives in pieces ends up like one that came whole", () => {
  const block = fc.constantFrom(
    "words",
    "# title",
    "- a\n\n- b",
    "1. a\n\n   b",
    "```\na\n\nb\n```",
    "> a",
    "|a|\n|-|\n|b|",
  );
  const shape = (page: HTMLElement) =>
    [...page.querySelectorAll(".markdown > *")].map((part) => [part.tagName, part.textContent]);
  fc.assert(
    fc.property(
      fc.array(block, { maxLength: 5 }),
      fc.integer({ min: 1, max: 9 }),
      (blocks, step) => {
        const source = blocks.join("\n\n");
        const growing = renderInApp(<StreamingMarkdown source="" />);
        for (let end = step; end < source.length + step; end += step) {
          growing.rerender(<StreamingMarkdown source={source.slice(0, end)} />);
        }
        expect(shape(growing.container)).toEqual(shape(show(source)));
      },
    ),
    { numRuns: 40 },
  );
});

const linesOf = (count: number, line: (at: number) => string) =>
  Array.from({ length: count }, (_, at) => `${line(at)}\n`).join("");

const LONG_BLOCKS = {
  table: `| a | b |\n|---|--:|\n${linesOf(250, (at) => `| **row** ${at} | ${at} |`)}`,
  list: linesOf(200, (at) => `- item ${at}\n  - *inner* ${at}`),
  "numbered list": linesOf(250, (at) => `${at + 3}. the item number ${at}`),
  "code block": `\`\`\`\n${linesOf(300, (at) => (at % 9 ? `  line number ${at}` : ""))}\`\`\`\n`,
};

test.each(Object.entries(LONG_BLOCKS))("a long %s looks the same at every step", (_, block) => {
  const source = `Here it is:\n${block}\nThat was all.\n\n${block}`;
  const shape = (page: HTMLElement) =>
    new XMLSerializer().serializeToString(page).replace(/>\n+</g, "><");
  const growing = renderInApp(<StreamingMarkdown source="" />);
  for (let end = 611; end < source.length + 611; end += 611) {
    const start = source.slice(0, end);
    growing.rerender(<StreamingMarkdown source={start} />);
    expect(shape(growing.container)).toBe(shape(show(start)));
  }
});

test.each(Object.entries(LONG_BLOCKS))("only the end of a long %s is read again", (_, block) => {
  let parts = NO_PARTS;
  for (const line of block.split(/(?<=\n)/)) {
    parts = settle(parts, parts.lines + line);
    expect(parts.lines.length - parts.length).toBeLessThan(1600);
  }
});
