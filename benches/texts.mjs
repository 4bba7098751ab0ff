// Made-up texts of a given size, which are the same in each run.
import { setTimeout as sleep } from "node:timers/promises";

/** As many of `line(0)`, `line(1)` and so on as make `bytes`. */
export function linesUpTo(bytes, line) {
  const lines = [];
  for (let size = 0; size < bytes; size += lines.at(-1).length) lines.push(line(lines.length));
  return lines.join("");
}

const scrambled = (number) => Math.imul(number + 1, 2654435761) >>> 0;
const word = (number) => `w${(scrambled(number) % 5000).toString(36)}`;
export const words = (seed, count) =>
  Array.from({ length: count }, (_, at) => word(seed * 31 + at)).join(" ");

/** Each line has an id that no other has, as tools' output does. */
export const log = (bytes, seed = 0) =>
  linesUpTo(bytes, (line) => {
    const number = seed * 100_003 + line;
    return `INFO request ${scrambled(number).toString(16)} took ${number % 900} ms: ${words(number, 6)}\n`;
  });

export const prose = (bytes) => linesUpTo(bytes, (n) => `${words(n, 50)}.\n\n`);
export const list = (bytes) =>
  linesUpTo(bytes, (n) => `${n + 1}. **${word(n)}**: ${words(n, 8)}\n`);
export const code = (bytes) =>
  `\`\`\`js\n${linesUpTo(bytes, (n) => `  const ${word(n)} = call(${n}, "${words(n, 3)}");\n`)}\`\`\`\n`;
export const table = (bytes) =>
  "| Number | Name | Note |\n|---|---|---|\n" +
  linesUpTo(bytes, (n) => `| ${n} | ${word(n)} | ${words(n, 1 + (n % 7))} |\n`);

/** The text in pieces of 20 characters. */
export const pieces = (text) => text.match(/[^]{1,20}/g);

/** The same, a millisecond or so apart, so that a terminal can draw after each. */
export const paced = (text) =>
  pieces(text).map((piece) => ({ then: (resolve) => sleep(1, piece).then(resolve) }));
