import { HIDDEN_CHARACTER } from "../engine/characters";

// Characters that hide or reorder text could make one call look like another, so they are spelled.

const PADDING = String.raw` {25,}|\n{4,}|\t{7,}`;
const EMOJI = String.raw`\p{Extended_Pictographic}[\uFE0F\p{Emoji_Modifier}]?`;
const JOINING = String.raw`(?=[\p{L}\p{M}])[\u0600-\u0DFF\u0F00-\u109F\u1780-\u17B3]`;
/** Where a joiner or a selector shapes what is beside it, and so can be seen. */
const SHAPED = String.raw`${EMOJI}(?:\u200D${EMOJI})*|[#*\d]\uFE0F\u20E3|${JOINING}[\u200C\u200D]`;

const IN_CODE = new RegExp(String.raw`${PADDING}|(?![ \n\t])(${HIDDEN_CHARACTER})\1*`, "gu");
const IN_PROSE = new RegExp(
  String.raw`${SHAPED}|(?![\t\n\r\p{Zs}\u2800])(${HIDDEN_CHARACTER})\1*`,
  "gu",
);

const NAMES: Record<string, string> = { " ": "space", "\n": "line break", "\t": "tab" };

/** `run` is one character, once or several times. */
function spelling(run: string): string {
  const code = run.codePointAt(0) ?? 0;
  const letter = String.fromCodePoint(code);
  const name = NAMES[letter] ?? `U+${code.toString(16).toUpperCase().padStart(4, "0")}`;
  const count = run.length / letter.length;
  return `⟨${name}${count > 1 ? ` ×${count}` : ""}⟩${letter === "\n" ? "\n" : ""}`;
}

export interface Piece {
  text: string;
  /** It stands for what could not be seen. */
  spelled: boolean;
}

/** For a command or a path, where an odd space or a wide gap matters too. */
export function unhidden(text: string): Piece[] {
  const pieces: Piece[] = [];
  let done = 0;
  for (const { 0: run, index } of text.matchAll(IN_CODE)) {
    pieces.push({ text: text.slice(done, index), spelled: false });
    pieces.push({ text: spelling(run), spelled: true });
    done = index + run.length;
  }
  return [...pieces, { text: text.slice(done), spelled: false }];
}

/** For arguments and results, which keep their layout, their emoji and their joined letters. */
export const spellOut = (text: string): string =>
  text.replace(IN_PROSE, (run, unseen?: string) => (unseen === undefined ? run : spelling(run)));
