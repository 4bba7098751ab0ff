const LINK_PATTERNS = [
  /^(hermes|vscode|vscode-insiders):\/*mcp\/install/i,
  /^cursor:\/\/[^/]*\/mcp\/install/i,
  /^https:\/\/(insiders\.)?vscode\.dev\/redirect[/?]/i,
  /^https:\/\/(www\.)?cursor\.com\/([\w-]+\/)?install-mcp\?/i,
];

/** The trimmed text, if it looks like an install link. The engine parses it. */
export function installLink(text: string): string | null {
  const link = text.trim();
  return LINK_PATTERNS.some((form) => form.test(link)) ? link : null;
}
