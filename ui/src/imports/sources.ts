import type { ImportItem, ImportOutcome, ImportPlan, ImportSource } from "../engine/protocol";

export const SOURCE_NAMES: Record<ImportSource, string> = {
  "claude-code": "Claude Code",
  "claude-desktop": "Claude Desktop",
  cursor: "Cursor",
  vscode: "VS Code",
  codex: "Codex",
};

export const itemsWithOutcome = (plan: ImportPlan, kind: ImportOutcome["kind"]): ImportItem[] =>
  plan.items.filter(({ outcome }) => outcome.kind === kind);
