import { Inbox } from "lucide-react";
import type { ReactNode } from "react";

import { Button } from "../components/Button";
import { Dialog } from "../components/Dialog";
import { Await, Empty } from "../components/Page";
import { held } from "../engine/commands";
import type { HeldChange } from "../engine/protocol";
import { useQuery } from "../engine/useQuery";
import { useTask } from "../engine/useTask";
import { formatDateTime } from "../i18n/format";
import { useText } from "../i18n/text";
import { ProblemNote } from "../problems/ProblemNote";
import { ToolCallView } from "../tools/CallViews";
import { Subject } from "../tools/RevealedText";
import { showHeld, useHeldDialog } from "./dialogState";

export function HeldDialog(): ReactNode {
  const t = useText();
  const { open } = useHeldDialog();
  return (
    open && (
      <Dialog wide title={t.held.title} onClose={() => showHeld(false)}>
        <Changes />
      </Dialog>
    )
  );
}

function Changes(): ReactNode {
  const t = useText();
  const changes = useQuery(held.list, [], "held_changed");
  return (
    <Await query={changes} empty={<Empty icon={Inbox} title={t.held.none} />}>
      {(all) => (
        <div className="stack">
          <p className="muted">{t.held.hint}</p>
          {all.map((change) => (
            <Change key={change.id} change={change} />
          ))}
        </div>
      )}
    </Await>
  );
}

function Change({ change }: { change: HeldChange }): ReactNode {
  const t = useText();
  const { id, kind, paths, preview, chat, held_at } = change;
  const task = useTask<boolean>();
  const isSettled = task.state === "running" || task.state === "done";
  const button = (label: string, applies: boolean): ReactNode => (
    <Button
      small
      disabled={isSettled}
      // The second click of a double click would land on the next change.
      onClick={({ detail }) =>
        detail < 2 && task.run(() => held.settle(id, applies).then(() => true))
      }
    >
      {label}
    </Button>
  );
  const shown = preview?.kind === "diff" ? preview.files.map(({ path }) => path) : [];
  const origin = [
    chat && t.held.from(chat.title || t.sessions.untitled),
    formatDateTime(t, held_at),
  ];
  return (
    <section className="stack held" aria-label={paths.join(", ")}>
      <div className="row">
        <span className="strong fixed">{t.held.kinds[kind]}</span>
        <span className="hint truncate grow">{origin.filter(Boolean).join(" · ")}</span>
        {button(t.held.discard, false)}
        {button(t.held.apply, true)}
      </div>
      {task.state === "failed" && <ProblemNote problem={task.failure} />}
      {paths.length > shown.length && (
        <Subject label={t.concerns.subjects.files} text={paths.join("\n")} />
      )}
      {preview && <ToolCallView view={preview} forApproval />}
    </section>
  );
}
