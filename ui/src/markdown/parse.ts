import type { Element, ElementContent, Nodes as HtmlNodes } from "hast";
import type { Code, Html, Text } from "mdast";
import { toHast } from "mdast-util-to-hast";
import remarkBreaks from "remark-breaks";
import remarkCjkFriendly from "remark-cjk-friendly/parseOnly";
import remarkGfm from "remark-gfm";
import remarkParse from "remark-parse";
import { unified } from "unified";

import { extractMath, type Formula, mayHoldMath, PLACEHOLDER, withoutFrames } from "./math";

const parser = unified()
  .use(remarkParse)
  .use(remarkGfm, { singleTilde: false })
  .use(remarkCjkFriendly)
  // With no HTML blocks, the Markdown after a tag is still read as Markdown.
  .use(function () {
    (this.data().micromarkExtensions ??= []).push({ disable: { null: ["htmlFlow"] } });
  });

const keepLineBreaks = remarkBreaks();

function element(tagName: string, properties: Element["properties"] = {}): Element {
  return { type: "element", tagName, properties, children: [] };
}

/** Markdown as a tree of elements. HTML in it is text; `x-code` and `x-math` are ours. */
export function parseMarkdown(written: string, footnoteLabel: string): HtmlNodes {
  const source = withoutFrames(written);
  let tree = parser.parse(source);
  let formulas: Formula[] = [];
  if (mayHoldMath(source)) {
    const lifted = extractMath(source, tree);
    formulas = lifted.formulas;
    if (formulas.length > 0) tree = parser.parse(lifted.text);
  }
  keepLineBreaks(tree);

  const asWritten = (value: string): string =>
    value
      .split(PLACEHOLDER)
      .map((part, index) => (index % 2 ? (formulas[Number(part)]?.source ?? "") : part))
      .join("");
  const withFormulas = (value: string): ElementContent[] =>
    value.split(PLACEHOLDER).map((part, index) => {
      const formula = index % 2 ? formulas[Number(part)] : undefined;
      return formula ? element("x-math", { ...formula }) : { type: "text", value: part };
    });

  return toHast(tree, {
    footnoteLabel,
    handlers: {
      text: (_, node: Text) => withFormulas(node.value),
      // A table cell has no other way to break a line.
      html: (_, node: Html) =>
        /^<br ?\/?>$/i.test(node.value) ? element("br") : withFormulas(node.value),
      code: (_, node: Code) =>
        element("x-code", { code: asWritten(node.value), language: node.lang ?? "" }),
    },
  });
}

/**
 * The length of the start of a growing text that later text cannot change, or 0. It ends where a
 * block begins after a blank line, once that block's first line is whole.
 */
export function settledLength(source: string): number {
  const wholeLines = source.slice(0, source.lastIndexOf("\n") + 1);
  if (!/\n\s*\n/.test(wholeLines)) return 0;
  const starts = parser.parse(wholeLines).children.map(({ position }) => {
    const offset = position?.start.offset ?? 0;
    return offset === 0 ? 0 : wholeLines.lastIndexOf("\n", offset - 1) + 1;
  });
  return starts.slice(1).findLast((start) => /\n[ \t\r]*\n$/.test(source.slice(0, start))) ?? 0;
}
