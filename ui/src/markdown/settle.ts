// Splits growing Markdown into what later text cannot change, and the end that must be read again.
import type { RootContent } from "mdast";

import { parser } from "./parse";

/** An unfinished block that is longer than this is read in pieces. */
const MAX_REREAD_LENGTH = 1500;

/** The finished rows, items or lines of a long table, list or code block that is still growing. */
export interface LongBlock {
  /** What makes a piece read as that block: a table's head, a list's first item, or a fence. */
  head: string;
  pieces: string[];
}

export interface Parts {
  /** The complete lines of the source, as of the last update. */
  lines: string;
  settled: string[];
  long: LongBlock | null;
  /** How much of the source is in `settled` and `long`. */
  length: number;
}

export const NO_PARTS: Parts = { lines: "", settled: [], long: null, length: 0 };

const lineStart = (text: string, offset: number): number =>
  offset === 0 ? 0 : text.lastIndexOf("\n", offset - 1) + 1;

const startOf = (text: string, { position }: RootContent): number =>
  lineStart(text, position?.start.offset ?? 0);

/** Where the head of `block` ends, and where its last row, item or line begins. */
function middleOf(text: string, block: RootContent): [number, number] | null {
  if (block.type === "code" && /^(```|~~~)/.test(text))
    return [text.indexOf("\n") + 1, lineStart(text, text.length - 1)];
  if (block.type !== "table" && block.type !== "list") return null;
  const [, second] = block.children;
  const last = block.children.at(-1);
  return second && last ? [startOf(text, second), startOf(text, last)] : null;
}

export function settle(known: Parts, lines: string): Parts {
  const { settled, long, length } = lines.startsWith(known.lines) ? known : NO_PARTS;
  const unchanged = { lines, settled, long, length };
  const head = long?.head ?? "";
  const open = head + lines.slice(length);
  const isLong = open.length > head.length + MAX_REREAD_LENGTH;
  if (!isLong && !/\n\s*\n/.test(open)) return unchanged;

  const blocks = parser.parse(open).children;
  // Without a blank line before it, a short block may yet turn out to be part of the one above.
  const end = blocks
    .slice(1)
    .map((block) => startOf(open, block))
    .findLast((start) => isLong || /\n[ \t\r]*\n$/.test(open.slice(0, start)));
  if (end !== undefined && end > head.length) {
    const part = head + (long?.pieces.join("") ?? "") + open.slice(head.length, end);
    const before = { settled: [...settled, part], long: null, length: length + end - head.length };
    return settle({ lines, ...before }, lines);
  }

  const [block] = blocks;
  const middle = isLong && block && blocks.length === 1 ? middleOf(open, block) : null;
  if (!middle || middle[1] <= middle[0]) return unchanged;
  const [from, to] = middle;
  const pieces = [...(long?.pieces ?? []), open.slice(from, to)];
  return {
    ...unchanged,
    long: { head: open.slice(0, from), pieces },
    length: length + to - head.length,
  };
}
