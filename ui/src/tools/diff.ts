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
  let [before, after] = [1, 1];
  for (const line of hunks.replace(/\n$/, "").split("\n")) {
    const [head, text] = [HUNK.exec(line), line.slice(1)];
    if (head) {
      [before, after] = [Number(head[1]), Number(head[2])];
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

/** The `size` lines that stand for a longer diff. They begin just above its first change. */
export function foldedPart(lines: DiffLine[], size: number): [start: number, end: number] {
  // The button would take the room of a line itself.
  if (lines.length <= size + 1) return [0, lines.length];
  const firstChange = lines.findIndex(({ kind }) => kind !== "kept");
  const start = Math.max(0, Math.min(firstChange - 1, lines.length - size));
  return [start, start + size];
}
