import type { SnippetPart } from "../engine/protocol";

/** The start and end of each match of `words` in `text`, ignoring case. */
export function occurrences(text: string, words: string[]): [number, number][] {
  const literals = words.filter(Boolean).map((it) => it.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  if (literals.length === 0) return [];
  const found = text.matchAll(new RegExp(literals.join("|"), "gi"));
  return [...found].map(({ index, 0: word }) => [index, index + word.length]);
}

/** Splits `text` into the parts that match `word` and those that do not. */
export function partsOf(text: string, word: string): SnippetPart[] {
  const edges = [0, ...occurrences(text, [word]).flat()];
  return edges.map((start, index) => ({
    text: text.slice(start, edges[index + 1]),
    is_match: index % 2 === 1,
  }));
}
