import type { Element, Nodes } from "hast";
import { createContext, memo, type ReactNode, use, useState } from "react";

import { useText } from "../i18n/text";
import { GrowingContext } from "./CodeBlock";
import { Blocks, Prose, toElements } from "./Markdown";
import { element, parseMarkdown } from "./parse";
import { type LongBlock, NO_PARTS, settle } from "./settle";

/** Markdown that grows at its end. Only that end is parsed again. */
export function StreamingMarkdown({ source }: { source: string }): ReactNode {
  return (
    <Prose source={source}>
      <StreamingBlocks source={source} />
    </Prose>
  );
}

function StreamingBlocks({ source }: { source: string }): ReactNode {
  const [parts, setParts] = useState(NO_PARTS);
  const lines = source.slice(0, source.lastIndexOf("\n") + 1);
  if (lines !== parts.lines) setParts(settle(parts, lines));
  const { settled, long, length } = parts;
  return [...settled, source.slice(length)].map((part, index) => {
    const isGrowing = index === settled.length;
    return (
      <GrowingContext key={index} value={isGrowing}>
        {isGrowing && long ? <Long block={long} end={part} /> : <Blocks source={part} />}
      </GrowingContext>
    );
  });
}

/** The element that holds the first block's rows, items or code, and where its head ends in it. */
function bodyOf(tree: Nodes): { body: Element; at: number } | null {
  const [block] = tree.type === "root" ? tree.children : [];
  if (block?.type !== "element") return null;
  const elements = block.children.filter((child) => child.type === "element");
  const rows = elements.find(({ tagName }) => tagName === "tbody");
  if (rows) return { body: rows, at: 0 };
  return { body: block, at: block.children.findIndex((child) => child === elements[0]) + 1 };
}

const LongContext = createContext<LongBlock>({ head: "", pieces: [] });

function Long({ block, end }: { block: LongBlock; end: string }): ReactNode {
  const tree = parseMarkdown(block.head + end, useText().chat.footnotes);
  const found = bodyOf(tree);
  if (found?.body.tagName === "x-code") {
    const { properties } = found.body;
    properties.code = block.pieces.join("") + String(properties.code);
  } else {
    found?.body.children.splice(found.at, 0, element("x-pieces"));
  }
  return <LongContext value={block}>{toElements(tree, { "x-pieces": Pieces })}</LongContext>;
}

function Pieces(): ReactNode {
  const { head, pieces } = use(LongContext);
  return pieces.map((piece, index) => <Piece key={index} source={head + piece} />);
}

const Piece = memo(function Piece({ source }: { source: string }): ReactNode {
  const found = bodyOf(parseMarkdown(source, useText().chat.footnotes));
  const children = found?.body.children.slice(found.at) ?? [];
  return toElements({ type: "root", children: children.filter(({ type }) => type === "element") });
});
