import type { Nodes, Root } from "mdast";
import { SKIP, visit } from "unist-util-visit";

export interface Formula {
  tex: string;
  block: boolean;
  /** As it was written, with its delimiters. */
  source: string;
}

// A formula that is taken out of the text is replaced by its index, between two noncharacters.
const FRAME = /[\uFDD0\uFDD1]/g;
export const PLACEHOLDER = /\uFDD0(\d+)\uFDD1/;

const FORMULA = new RegExp(
  [
    // Escapes come first, so that `\$` and `\\(` open nothing.
    String.raw`\\[\\$]`,
    String.raw`\$\$(?<dollars>(?:(?!\n\s*\n)[^$\\]|\\[^]){1,4000})\$\$`,
    String.raw`\\\[(?<brackets>(?:(?!\n\s*\n)[^\\]|\\[^[\]]){1,4000})\\\]`,
    String.raw`\\\((?<parens>(?:[^\\\n]|\\[^()\n]){1,1000})\\\)`,
    // Single dollars must touch the formula and no word outside it, so `$5 and $10` stays prices.
    String.raw`(?<![A-Za-z0-9$])\$(?!\s)(?<dollar>(?:[^$\\\n]|\\.){1,1000})(?<![\s(\[{（])\$(?![A-Za-z0-9$])`,
  ].join("|"),
  "g",
);

/** Between two dollars, these mean prose: `$5，共 10$`, `$5-$`, `**$5** or **$**`. */
const PROSE = /[，。、；：！？]|\*\*|^\d[\d.,]*[-–/]$/;

const LITERAL = new Set<Nodes["type"]>(["code", "inlineCode", "definition", "image", "link"]);

export const mayHoldMath = (source: string): boolean => /\$|\\[([]/.test(source);

export const withoutFrames = (source: string): string => source.replace(FRAME, "\uFFFD");

/**
 * Takes the formulas out of `source`, so that Markdown does not read `_`, `*` or a line of `=` in
 * them. `tree` is the parse of `source`, and says where code and links are.
 */
export function extractMath(source: string, tree: Root): { text: string; formulas: Formula[] } {
  const formulas: Formula[] = [];
  let text = "";
  let done = 0;

  const scanTo = (end: number): void => {
    if (end <= done) return;
    const start = done;
    const prose = source.slice(start, end);
    let copied = 0;
    for (const match of prose.matchAll(FORMULA)) {
      const formula = formulaOf(match, source, start + match.index);
      if (!formula) continue;
      text += `${prose.slice(copied, match.index)}\uFDD0${formulas.length}\uFDD1`;
      formulas.push(formula);
      copied = match.index + match[0].length;
    }
    text += prose.slice(copied);
    done = end;
  };

  visit(tree, (node) => {
    const start = node.position?.start.offset;
    const end = node.position?.end.offset;
    if (start === undefined || end === undefined) return undefined;
    if (node.type === "tableCell") scanTo(start);
    if (!LITERAL.has(node.type)) return undefined;
    scanTo(start);
    text += source.slice(done, end);
    done = Math.max(done, end);
    return SKIP;
  });
  scanTo(source.length);
  return { text, formulas };
}

function formulaOf(match: RegExpExecArray, source: string, at: number): Formula | null {
  const { dollars, brackets, parens, dollar } = match.groups ?? {};
  const body = dollars ?? brackets ?? parens ?? dollar;
  if (body === undefined || body.trim() === "") return null;
  if (dollar !== undefined && PROSE.test(dollar)) return null;
  const block = dollars !== undefined || brackets !== undefined;
  const lead = block ? source.slice(source.lastIndexOf("\n", at) + 1, at) : "";
  // In a sentence, `\[1\]` is a pair of escaped brackets.
  if (brackets !== undefined && /[^\s>]/.test(lead) && !/[\\^_=+<>]/.test(brackets)) return null;
  const quoted = lead.trimStart().startsWith(">");
  const tex = quoted ? body.replace(/\n[ \t>]*/g, "\n") : body;
  return { tex: tex.trim(), block, source: match[0] };
}
