import type { Problem } from "../engine/protocol";

/** Whether it warns of a config key that seems to restrict the agent, but has no effect. */
export const isIgnoredRestriction = ({ code }: Problem): boolean =>
  code === "restriction_ignored" || code === "restriction_misspelled";
