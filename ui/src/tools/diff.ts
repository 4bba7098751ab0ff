export interface DiffLine {
  kind: "added" | "removed" | "kept" | "gap";
  /** In the old file for a removed line, and in the new one otherwise. */
  number?: number;
  text: string;
}

const HUNK = /^@@ -(\d+)(?:,\d+)? \+(\d+)/;

/** The lines of unified hunks. A gap stands between two hunks. */
export function diffLines(hunks: string): DiffLine[] {
  const lines: DiffLine[] = [];
  let before = 1;
  let after = 1;
  for (const line of hunks.replace(/\n$/, "").split("\n")) {
    const head = HUNK.exec(line);
    const text = line.slice(1);
    if (head) {
      before = Number(head[1]);
      after = Number(head[2]);
      if (lines.length > 0) lines.push({ kind: "gap", text: "" });
    } else if (line.startsWith("+")) {
      lines.push({ kind: "added", number: after++, text });
    } else if (line.startsWith("-")) {
      lines.push({ kind: "removed", number: before++, text });
    } else if (line.startsWith("\\")) {
      lines.push({ kind: "gap", text: text.trim() });
    } else if (hunks !== "") {
      before++;
      lines.push({ kind: "kept", number: after++, text });
    }
  }
  return lines;
}

/** The range of `size` lines to show of a longer diff. It begins just above the first change. */
export function foldedPart(lines: DiffLine[], size: number): [start: number, end: number] {
  // The "more" button takes up a line itself, so never fold away just one.
  if (lines.length <= size + 1) return [0, lines.length];
  const firstChange = lines.findIndex(({ kind }) => kind !== "kept");
  const start = Math.max(0, Math.min(firstChange - 1, lines.length - size));
  return [start, start + size];
}
