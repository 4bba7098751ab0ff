import type { Problem } from "../engine/protocol";
import type { Text } from "../i18n/text";
import { translateProblem } from "../i18n/wording";

/** The usual text of a sandbox problem speaks of a server. This words it for commands. */
export function whyUnconfined(t: Text, problem: Problem): string {
  if (problem.code === "sandbox_failed") return t.access.lacks.failed;
  if (problem.code !== "sandbox_unavailable") return translateProblem(t.problems, problem)[0];
  return t.access.lacks[problem.lack === "bubblewrap" ? "bubblewrap" : "system"];
}
