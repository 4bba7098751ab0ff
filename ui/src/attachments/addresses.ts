/** Comments of a URI list, and the lines that GNOME's file manager puts before its files. */
const PREAMBLE = /^(#|x-special\/|(copy|cut)$)/;

/** The `file://` addresses in `text`, if it holds nothing else. `orPaths` also takes paths. */
export function fileAddresses(text: string, orPaths = false): string[] {
  const lines = text
    .split(/[\r\n]+/)
    .map((line) => line.trim())
    .filter((line) => line !== "" && !PREAMBLE.test(line));
  // A sentence that starts with an address has spaces, and an address has none.
  const isFile = (line: string): boolean =>
    /^file:\/\/\S+$/i.test(line) || (orPaths && line.startsWith("/"));
  return lines.every(isFile) ? [...new Set(lines)] : [];
}
