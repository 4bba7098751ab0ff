import type { Call } from "../chat/entries";
import type { Verbosity } from "../engine/protocol";

/** One or two rows are no longer than the line that would stand for them. */
const MIN_FOLDED: Record<Verbosity, number> = { off: 1, normal: 3, full: Infinity };

/** A picture or an app is what the user asked for, and a price is never out of sight, so such rows stay. */
function canFold({ result, isOutdated, hasCalls }: Call, verbosity: Verbosity): boolean {
  // A script's own calls fold, and those among them that cannot must stay in sight.
  if (hasCalls) return false;
  if (result?.outcome !== "done" || result.media.length > 0 || result.view?.kind === "app")
    return false;
  const isFollowed = ["checklist", "subtasks"].includes(result.view?.kind ?? "") && !isOutdated;
  return verbosity === "off" || !(result.charge ?? (isFollowed || result.samples.length > 0));
}

/** The calls in their order. Each run that folds into one line is a list. */
export function withRuns(calls: Call[], verbosity: Verbosity): (Call | Call[])[] {
  const pieces: (Call | Call[])[] = [];
  for (const call of calls) {
    const last = pieces.at(-1);
    if (!canFold(call, verbosity)) pieces.push(call);
    else if (Array.isArray(last)) last.push(call);
    else pieces.push([call]);
  }
  return pieces.flatMap((piece): (Call | Call[])[] =>
    Array.isArray(piece) && piece.length < MIN_FOLDED[verbosity] ? piece : [piece],
  );
}
