// Colours the lines of a diff by syntax, and marks the words that differ between a removed line and
// the added line that takes its place.

import { diffWordsWithSpace } from "diff";
import type { Element, Root } from "hast";

import { lowlight } from "../markdown/highlight";
import type { DiffLine } from "./diff";

export interface ColouredSpan {
  text: string;
  className?: string;
  changed?: boolean;
}

type Range = [start: number, end: number];

/** Longer lines are usually generated, and slow to compare. */
const MAX_LINE = 1000;
/** Lines that share less than this were rewritten, and marks would only be noise. */
const MIN_SHARED = 0.4;

function languageOf(path: string): string | undefined {
  const ending = /[^./\\]*$/.exec(path.toLowerCase())?.[0] ?? "";
  return lowlight.registered(ending) ? ending : undefined;
}

/** The lines are coloured as one text, so that a comment or a string can span several. */
function bySyntax(lines: DiffLine[], language: string): ColouredSpan[][] {
  const spans: ColouredSpan[][] = [[]];
  const walk = (node: Root | Element, className?: string): void => {
    for (const child of node.children) {
      if (child.type === "element") walk(child, [child.properties.className].flat().join(" "));
      if (child.type !== "text") continue;
      child.value.split("\n").forEach((text, index) => {
        if (index > 0) spans.push([]);
        spans.at(-1)?.push({ text, className });
      });
    }
  };
  walk(lowlight.highlight(language, lines.map(({ text }) => text).join("\n")));
  return spans;
}

function changedWords(before: string, after: string): [Range[], Range[]] | null {
  if (Math.max(before.length, after.length) > MAX_LINE) return null;
  const removed: Range[] = [];
  const added: Range[] = [];
  let old = 0;
  let now = 0;
  let shared = 0;
  for (const { value, ...part } of diffWordsWithSpace(before, after)) {
    if (part.removed) removed.push([old, old + value.length]);
    else if (part.added) added.push([now, now + value.length]);
    else shared += value.trim().length;
    if (!part.added) old += value.length;
    if (!part.removed) now += value.length;
  }
  const shorter = Math.min(before.trim().length, after.trim().length);
  return shared > 0 && shared >= MIN_SHARED * shorter ? [removed, added] : null;
}

function marked(spans: ColouredSpan[], ranges: Range[]): ColouredSpan[] {
  let start = 0;
  return spans.flatMap((span) => {
    const from = start;
    const to = from + span.text.length;
    start = to;
    const cuts = [from, ...ranges.flat().filter((cut) => cut > from && cut < to)];
    return cuts.map((cut, index) => ({
      ...span,
      text: span.text.slice(cut - from, (cuts[index + 1] ?? to) - from),
      changed: ranges.some(([first, end]) => first <= cut && cut < end),
    }));
  });
}

/** Splits before each line for which `begins` holds. */
function splitIntoRuns(
  lines: DiffLine[],
  begins: (line: DiffLine, last: DiffLine) => boolean,
): DiffLine[][] {
  const all: DiffLine[][] = [];
  for (const line of lines) {
    const last = all.at(-1)?.at(-1);
    if (!last || begins(line, last)) all.push([]);
    all.at(-1)?.push(line);
  }
  return all;
}

/** The spans of each line, which together are its text. */
export function colour(lines: DiffLine[], path: string): ColouredSpan[][] {
  const spans = new Map(
    lines.map((line): [DiffLine, ColouredSpan[]] => [line, [{ text: line.text }]]),
  );
  const language = languageOf(path);
  for (const hunk of splitIntoRuns(lines, ({ kind }) => kind === "gap")) {
    for (const side of ["removed", "added"]) {
      const own = hunk.filter(({ kind }) => kind === side || kind === "kept");
      if (!language || own.some(({ text }) => text.length > MAX_LINE)) continue;
      const coloured = bySyntax(own, language);
      own.forEach((line, index) => spans.set(line, coloured[index] ?? []));
    }
  }
  const beginsChange = (line: DiffLine, last: DiffLine): boolean =>
    line.kind !== last.kind && !(line.kind === "added" && last.kind === "removed");
  for (const change of splitIntoRuns(lines, beginsChange)) {
    const added = change.filter(({ kind }) => kind === "added");
    for (const before of change.filter(({ kind }) => kind === "removed")) {
      // A line or two may have been put in ahead of the one that replaces it.
      for (const [index, after] of added.slice(0, 3).entries()) {
        const ranges = changedWords(before.text, after.text);
        if (!ranges) continue;
        spans.set(before, marked(spans.get(before) ?? [], ranges[0]));
        spans.set(after, marked(spans.get(after) ?? [], ranges[1]));
        added.splice(0, index + 1);
        break;
      }
    }
  }
  return [...spans.values()];
}
