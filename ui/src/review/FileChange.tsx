import { SquarePen } from "lucide-react";
import { memo, type ReactNode } from "react";

import { Button, IconButton } from "../components/Button";
import { app } from "../engine/commands";
import type { ChangedFile } from "../engine/protocol";
import { type Text, useText } from "../i18n/text";
import { findTranslation } from "../i18n/wording";
import { runWithToast } from "../problems/report";
import { DiffLines, LineCounts } from "../tools/DiffView";
import { RevealedText } from "../tools/RevealedText";

const SHOWN_LINES = 60;

interface Props {
  file: ChangedFile;
  isBusy: boolean;
  onRevert?: () => void;
}

/** Notes on what the diff cannot show, such as a rename or a change of mode. */
function remarksOn({ review: t }: Text, file: ChangedFile): string[] {
  const { old_name, modes, content, is_uncertain, diff } = file;
  const octal = (mode: number): string => (mode & 0o7777).toString(8);
  const remarks = [
    old_name !== null && t.renamedFrom(old_name),
    modes && t.permissions(octal(modes[0]), octal(modes[1])),
    findTranslation(t.contents, content),
    is_uncertain && t.uncertain,
  ].filter((remark) => typeof remark === "string");
  return remarks.length === 0 && diff.hunks === "" ? [t.noLines] : remarks;
}

/** Scrolling draws the panel again, so the lines are memoized. */
const Lines = memo(DiffLines);

export function FileChange({ file, isBusy, onRevert }: Props): ReactNode {
  const t = useText();
  const { path, diff, change, content, is_local, is_reverted } = file;
  const isThere = is_reverted
    ? change === "modified" || change === "deleted"
    : change !== "deleted";
  return (
    <div className="file-change" role="group" aria-label={t.views.changesTo(diff.path)}>
      <div className="row file-head">
        <span className="mono path strong">
          <RevealedText text={diff.path} />
        </span>
        {change !== "modified" && <span className="badge">{t.review.kinds[change]}</span>}
        {diff.hunks !== "" && <LineCounts added={diff.added} removed={diff.removed} />}
        <span className="grow" />
        {is_local && isThere && content === "text" && (
          <IconButton
            small
            icon={SquarePen}
            label={t.review.edit}
            aria-label={t.review.named(t.review.edit, diff.path)}
            onClick={() => runWithToast(app.openInEditor(path))}
          />
        )}
        {(is_reverted || (onRevert && content !== "unrecorded")) && (
          // One button for both states, so that it keeps the focus.
          <Button
            small
            look={is_reverted ? "quiet" : "plain"}
            aria-label={t.review.named(t.review[is_reverted ? "reverted" : "revert"], diff.path)}
            aria-disabled={is_reverted || isBusy || undefined}
            // The lines fold away, so a second click could land on another file.
            onClick={({ detail }) => detail < 2 && !is_reverted && onRevert?.()}
          >
            {t.review[is_reverted ? "reverted" : "revert"]}
          </Button>
        )}
      </div>
      {!is_reverted && (
        <div className="diff">
          {remarksOn(t, file).map((remark) => (
            <p key={remark} className="hint">
              <RevealedText text={remark} />
            </p>
          ))}
          <Lines file={diff} folded={SHOWN_LINES} />
        </div>
      )}
    </div>
  );
}
