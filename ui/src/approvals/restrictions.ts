import type { Problem } from "../engine/protocol";

/** A warning that a key of the config looks as if it restricted the agent, and does not. */
export const isDroppedRestriction = ({ code }: Problem): boolean =>
  code === "restriction_ignored" || code === "restriction_misspelled";
