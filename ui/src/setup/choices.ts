import type { Permission, ToolView } from "../engine/protocol";
import { permissionOf } from "../mcp/status";

/** A tool keeps whether it asks while it is unticked, so ticking it again loses nothing. */
export type Choice = Pick<ToolView, "enabled" | "asks">;

/** What the user has changed on the checklist, by tool name. */
export type Choices = ReadonlyMap<string, Choice>;

export const choiceOf = (choices: Choices, tool: ToolView): Choice =>
  choices.get(tool.name) ?? tool;

export function withChange(choices: Choices, tools: ToolView[], change: Partial<Choice>): Choices {
  const next = new Map(choices);
  for (const tool of tools) {
    const { enabled, asks } = choiceOf(choices, tool);
    next.set(tool.name, { enabled, asks, ...change });
  }
  return next;
}

/** The permissions that differ from where the checklist started. */
export function changedPermissions(
  choices: Choices,
  tools: ToolView[],
): Record<string, Permission> {
  return Object.fromEntries(
    tools.flatMap((tool) => {
      const permission = permissionOf(choiceOf(choices, tool));
      return permission === permissionOf(tool) ? [] : [[tool.name, permission]];
    }),
  );
}
