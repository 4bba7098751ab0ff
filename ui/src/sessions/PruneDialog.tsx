import { type ReactNode, useState } from "react";

import { Button } from "../components/Button";
import { Dialog } from "../components/Dialog";
import { TextField } from "../components/Field";
import { chat } from "../engine/commands";
import { toFailure } from "../engine/failure";
import { useQuery } from "../engine/useQuery";
import { useTask } from "../engine/useTask";
import { useText } from "../i18n/text";
import { ProblemNote } from "../problems/ProblemNote";
import { chatInView, currentRoute, navigate, NEW_CHAT } from "../shell/route";

async function leaveDeletedChat(): Promise<void> {
  const open = chatInView(currentRoute());
  if (open === null) return;
  await chat.open(open).catch((thrown: unknown) => {
    if (toFailure(thrown).code === "chat_unknown") navigate(NEW_CHAT);
  });
}

/** The result names its `days`, so that the count of an earlier input is never shown. */
async function countPrunable(days: number): Promise<{ days: number; count: number }> {
  return { days, count: days && (await chat.prunable(days)) };
}

/** It has no `form`, so that Enter in the field deletes nothing. */
export function PruneDialog({ onClose }: { onClose: () => void }): ReactNode {
  const t = useText();
  const [typed, setTyped] = useState("90");
  const days = /^\d+$/.test(typed.normalize("NFKC")) ? Number(typed.normalize("NFKC")) : 0;
  const counted = useQuery(countPrunable, [days], "chats_changed");
  const task = useTask();
  const count = counted.value?.days === days && counted.value.count;
  const prune = (): Promise<void> => chat.prune(days).then(leaveDeletedChat).then(onClose);

  let verdict = count ? t.chatList.willDelete(count) : t.chatList.noneOld;
  if (count === false) verdict = t.chatList.counting;
  if (days === 0) verdict = t.chatList.needsDays;

  return (
    <Dialog title={t.chatList.pruneTitle} onClose={onClose}>
      <div className="stack">
        <TextField
          label={t.chatList.days}
          hint={t.chatList.daysHint}
          inputMode="numeric"
          maxLength={5}
          value={typed}
          onChange={setTyped}
        />
        {counted.state === "failed" ? (
          <ProblemNote problem={counted.failure} onRetry={counted.reload} />
        ) : (
          <p className="prune-count" role="status">
            {verdict}
          </p>
        )}
        {task.state === "failed" && <ProblemNote problem={task.failure} />}
        <div className="actions">
          <Button onClick={onClose}>{t.common.cancel}</Button>
          <Button
            look="danger"
            busy={task.state === "running"}
            disabled={!count}
            onClick={() => task.run(prune)}
          >
            {count ? t.chatList.deleteCount(count) : t.sessions.delete}
          </Button>
        </div>
      </div>
    </Dialog>
  );
}
