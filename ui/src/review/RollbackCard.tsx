import { Undo2, X } from "lucide-react";
import { type ReactNode, useState } from "react";

import { Button, IconButton } from "../components/Button";
import type { Rollback, RolledBackFile } from "../engine/protocol";
import { useTask } from "../engine/useTask";
import { useText } from "../i18n/text";
import { ProblemNote } from "../problems/ProblemNote";
import { RevealedText } from "../tools/RevealedText";

const SHOWN_AT_FIRST = 3;
const CHANGED = ["restored", "removed", "merged", "partly_restored"];
const PLAIN = ["restored", "removed"];

const wasSkipped = ({ outcome }: RolledBackFile): boolean => !CHANGED.includes(outcome.kind);

interface Props {
  rollback: Rollback;
  /** Missing if it cannot be undone from here. */
  onUndo?: () => Promise<unknown>;
  onDismiss?: () => void;
}

/** What a rollback did to each file. Files that need attention come first. */
export function RollbackCard({
  rollback: { files, is_undo },
  onUndo,
  onDismiss,
}: Props): ReactNode {
  const t = useText();
  const task = useTask();
  const [whole, setWhole] = useState(false);
  const left = files.filter(wasSkipped).length;
  const title = t.review[is_undo ? "undone" : "rolledBack"](files.length - left);
  const shown =
    whole || files.length === SHOWN_AT_FIRST + 1 ? files : files.slice(0, SHOWN_AT_FIRST);
  return (
    <div className="rollback" role="group" aria-label={title}>
      <div className="row">
        <Undo2 />
        <p className="grow">
          <span className="strong">{title}</span>
          {left > 0 && <span className="caution"> · {t.review.left(left)}</span>}
        </p>
        {onUndo && left < files.length && (
          <Button
            small
            busy={task.state === "running"}
            onClick={({ detail }) => detail < 2 && task.run(onUndo)}
          >
            {t.review.undo}
          </Button>
        )}
        {onDismiss && <IconButton small icon={X} label={t.common.dismiss} onClick={onDismiss} />}
      </div>
      <ul tabIndex={whole ? 0 : undefined}>
        {shown.map(({ name, outcome }, index) => (
          <li key={index}>
            <span className="mono path grow">
              <RevealedText text={name} />
            </span>{" "}
            <span className={PLAIN.includes(outcome.kind) ? "faint" : "caution"}>
              {t.review.outcomes[outcome.kind]}
              {outcome.kind === "failed" && `: ${outcome.detail}`}
            </span>
          </li>
        ))}
      </ul>
      {shown.length < files.length && (
        <button className="view-more" aria-expanded={false} onClick={() => setWhole(true)}>
          {t.review.moreFiles(files.length - shown.length)}
        </button>
      )}
      {task.state === "failed" && <ProblemNote problem={task.failure} />}
    </div>
  );
}
