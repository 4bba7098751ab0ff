import type { Problem } from "../engine/protocol";
import type { Text } from "../i18n/text";
import { word } from "../i18n/wording";

/** The sandbox's problems are worded for a server elsewhere. This is for commands. */
export function whyUnconfined(t: Text, problem: Problem): string {
  if (problem.code === "sandbox_failed") return t.access.lacks.failed;
  if (problem.code !== "sandbox_unavailable") return word(t.problems, problem)[0];
  return t.access.lacks[problem.lack === "bubblewrap" ? "bubblewrap" : "system"];
}
