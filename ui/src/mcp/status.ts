import type { Permission, ServerView, ToolView } from "../engine/protocol";

export const offersTools = ({ status }: ServerView): boolean =>
  status.state === "connected" || status.state === "asleep";

export function permissionOf({ enabled, asks }: Pick<ToolView, "enabled" | "asks">): Permission {
  if (!enabled) return "off";
  return asks ? "ask" : "allow";
}
