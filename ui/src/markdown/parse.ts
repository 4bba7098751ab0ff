import type { Element, ElementContent, Nodes as HtmlNodes } from "hast";
import type { Code, Html, Text } from "mdast";
import { toHast } from "mdast-util-to-hast";
import remarkBreaks from "remark-breaks";
import remarkCjkFriendly from "remark-cjk-friendly/parseOnly";
import remarkGfm from "remark-gfm";
import remarkParse from "remark-parse";
import { unified } from "unified";

import { extractMath, type Formula, mayHoldMath, PLACEHOLDER, withoutFrames } from "./math";

export const parser = unified()
  .use(remarkParse)
  .use(remarkGfm, { singleTilde: false })
  .use(remarkCjkFriendly)
  // With no HTML blocks, the Markdown after a tag is still read as Markdown.
  .use(function () {
    (this.data().micromarkExtensions ??= []).push({ disable: { null: ["htmlFlow"] } });
  });

const keepLineBreaks = remarkBreaks();

export function element(tagName: string, properties: Element["properties"] = {}): Element {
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
