import { ChevronRight, FileDiff } from "lucide-react";
import type { ReactNode } from "react";

import type { SessionId, TurnChanges } from "../engine/protocol";
import { useText } from "../i18n/text";
import { LineCounts } from "../tools/DiffView";
import { openReview } from "./panelState";

/** What a turn has changed on disk. It opens the review panel. */
export function ChangesLine({
  session,
  changes,
}: {
  session: SessionId;
  changes: TurnChanges;
}): ReactNode {
  const t = useText();
  return (
    <button
      className="changes-line row"
      aria-haspopup="dialog"
      onClick={() => openReview(session, { turn: changes.id })}
    >
      <FileDiff /> <span className="strong">{t.review.changed(changes.files)}</span>{" "}
      <LineCounts added={changes.added} removed={changes.removed} />{" "}
      <span className="opens">{t.review.open}</span>
      <ChevronRight />
    </button>
  );
}
