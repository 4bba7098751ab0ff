import { ShieldCheck } from "lucide-react";
import { type ReactNode, useState } from "react";

import { Button } from "../components/Button";
import { Dialog } from "../components/Dialog";
import { Await, Empty } from "../components/Page";
import { mcp } from "../engine/commands";
import type { ReviewLine, ToolChange, ToolReview } from "../engine/protocol";
import { useQuery } from "../engine/useQuery";
import { useTask } from "../engine/useTask";
import { useText } from "../i18n/text";
import { ProblemNote } from "../problems/ProblemNote";
import { closeToolReview, useToolReview } from "./dialogState";

export function ToolReviewDialog(): ReactNode {
  const t = useText();
  const { server } = useToolReview();
  if (server === null) return null;
  return (
    <Dialog wide title={t.trust.reviewTitle(server)} onClose={closeToolReview}>
      <Review key={server} server={server} />
    </Dialog>
  );
}

/** It does not refresh on events, so the user accepts exactly what they have read. */
function Review({ server }: { server: string }): ReactNode {
  const review = useQuery(mcp.review, [server]);
  return (
    <Await query={review}>
      {(value) => <Changes server={server} review={value} onOutdated={review.reload} />}
    </Await>
  );
}

interface Props {
  server: string;
  review: ToolReview;
  onOutdated: () => void;
}

function Changes({ server, review: { changes, problem }, onOutdated }: Props): ReactNode {
  const t = useText();
  const [accepted, setAccepted] = useState<string[]>([]);
  const task = useTask();
  const open = changes.map(({ id }) => id).filter((id) => !accepted.includes(id));
  const accept = (ids: string[]): void =>
    task.run(async () => {
      await mcp.acceptTools(server, ids);
      setAccepted([...accepted, ...ids]);
      if (ids.length === open.length) closeToolReview();
    });
  const busy = task.state === "running";
  if (changes.length === 0) return <Empty icon={ShieldCheck} title={t.trust.noChanges} />;
  return (
    <div className="stack">
      {problem && <ProblemNote problem={problem} tone="warning" inForm />}
      <p className="muted">{t.trust.reviewBody}</p>
      {changes.map((change) => (
        <Change key={change.id} change={change}>
          {accepted.includes(change.id) ? (
            <span className="badge accent">{t.trust.accepted}</span>
          ) : (
            changes.length > 1 && (
              <Button small disabled={busy} onClick={() => accept([change.id])}>
                {t.trust.accept}
              </Button>
            )
          )}
        </Change>
      ))}
      {task.state === "failed" && (
        <ProblemNote problem={task.failure} inForm>
          <Button small onClick={onOutdated}>
            {t.trust.showAgain}
          </Button>
        </ProblemNote>
      )}
      {/* The buttons are not pinned, so the user must scroll past every change to reach them. */}
      <div className="actions">
        <Button onClick={closeToolReview}>{t.trust.keepWithheld}</Button>
        <Button look="primary" busy={busy} onClick={() => accept(open)}>
          {changes.length > 1 ? t.trust.acceptAll : t.trust.accept}
        </Button>
      </div>
    </div>
  );
}

function Change({ change, children }: { change: ToolChange; children: ReactNode }): ReactNode {
  const t = useText();
  const { tool, is_new, parts } = change;
  return (
    <section className="card tool-change" aria-label={tool}>
      <div className="setting card-head">
        <span className="mono strong">{tool}</span>
        <span className="badge warning">{is_new ? t.trust.isNew : t.trust.isChanged}</span>
        <span className="grow" />
        {children}
      </div>
      {parts.length === 0 && !is_new && <p className="hint">{t.trust.onlySecret}</p>}
      {parts.map(({ part, lines }) => (
        <div key={part} role="group" aria-label={t.trust.parts[part]}>
          <p className="hint">{t.trust.parts[part]}</p>
          {lines.map((line, index) => (
            <DiffRow key={index} line={line} />
          ))}
        </div>
      ))}
    </section>
  );
}

const SIGNS = { same: "", gap: "⋯", removed: "−", added: "+" };

function DiffRow({ line: { kind, pieces } }: { line: ReviewLine }): ReactNode {
  const t = useText();
  return (
    <div className={`review-line mono ${kind}`}>
      {kind === "same" ? (
        <span />
      ) : (
        <span role="img" aria-label={t.trust.lines[kind]}>
          {SIGNS[kind]}
        </span>
      )}
      <pre>
        {pieces.map((piece, index) => (index % 2 ? <mark key={index}>{piece}</mark> : piece))}
      </pre>
    </div>
  );
}
