import type { ReactNode } from "react";

import { BudgetNote } from "../budgets/BudgetNote";
import { Button, GoToButton } from "../components/Button";
import { revealHidden } from "../components/invisible";
import { Note, type Tone } from "../components/Note";
import { chat, review } from "../engine/commands";
import type { SendResult, SessionId } from "../engine/protocol";
import { showHeld } from "../held/dialogState";
import { useText } from "../i18n/text";
import type { Wording } from "../i18n/wording";
import { ReloadNote } from "../mcp/ReloadNote";
import { ProblemNote } from "../problems/ProblemNote";
import { runWithToast } from "../problems/report";
import { RollbackCard } from "../review/RollbackCard";
import { Help, History, Tools } from "./Listings";
import { dismissResult } from "./result";

const MAX_NAMES = 5;

interface Props {
  session: SessionId | null;
  sent: SendResult;
  /** Puts a command into the composer. */
  onPick: (text: string) => void;
}

/** Shows the result of a slash command. */
export function CommandNote({ session, sent, onPick }: Props): ReactNode {
  const t = useText();
  const note = (tone: Tone, title: string, hint?: string, actions?: ReactNode): ReactNode => (
    <Note tone={tone} title={title} actions={actions} hint={hint} onDismiss={dismissResult} />
  );
  switch (sent.kind) {
    case "help":
      return <Help onPick={onPick} />;
    case "history":
      return <History session={session} lines={sent.lines} />;
    case "tools":
      return <Tools {...sent} />;
    case "reloaded":
      return <ReloadNote report={sent.report} onDismiss={dismissResult} />;
    case "budget":
      return <BudgetNote budget={sent.budget} onDismiss={dismissResult} />;
    case "yolo":
      return sent.on
        ? note("warning", t.approvals.yoloOn, t.approvals.limitsHold)
        : note("success", t.approvals.yoloOff);
    case "mode":
      return note(
        "info",
        t.modes.now(t.modes.names[sent.options.mode]),
        t.modes.hints[sent.options.mode],
      );
    case "revealed":
      return sent.names.length === 0
        ? note("info", t.revealed.none, t.revealed.noneHint)
        : note(
            "warning",
            `${t.revealed.some} ${new Intl.ListFormat(t.locale).format(sent.names)}`,
            t.revealed.hint,
          );
    case "held": {
      if (sent.changes.length === 0) return note("success", t.held.none);
      const open = (): void => {
        dismissResult();
        showHeld(true);
      };
      const button = (
        <Button small onClick={open}>
          {t.held.review}
        </Button>
      );
      return note("warning", t.held.waiting(sent.changes.length), undefined, button);
    }
    case "undone": {
      const files = sent.files;
      if (files.length === 0)
        return note("info", t.slash.undone(sent.exchanges), t.slash.undoneHint);
      if (session === null) return null;
      const revert = (): void =>
        runWithToast(chat.send({ kind: "existing", session }, "/rollback").then(dismissResult));
      const names = [...files.slice(0, MAX_NAMES), ...(files.length > MAX_NAMES ? ["…"] : [])];
      return note(
        "info",
        t.slash.undone(sent.exchanges),
        `${t.review.stillChanged(files.length)} ${revealHidden(names.join(", "))}`,
        <Button small onClick={revert}>
          {t.review.revertFiles}
        </Button>,
      );
    }
    case "rolled_back": {
      if (session === null) return null;
      const undo = (): Promise<void> => review.undo(session, sent.rollback.id).then(dismissResult);
      return <RollbackCard rollback={sent.rollback} onUndo={undo} onDismiss={dismissResult} />;
    }
    case "background":
      return note(
        "info",
        t.slash.background,
        t.slash.backgroundHint,
        <GoToButton to={{ screen: "chat", session: sent.session }} label={t.notes.openTask} />,
      );
    case "verbose":
      return note("info", t.verbosity.label, t.slash.choices[sent.level]);
    case "model":
      if (!sent.changed || !sent.options.model) return null;
      return note("info", t.slash.model(sent.options.model.model));
    case "goal":
      // A goal that is set is shown by `GoalBar`.
      if (sent.goal) return null;
      return <ProblemNote problem={{ code: "no_goal" }} tone="info" onDismiss={dismissResult} />;
    case "diff":
    case "started":
    case "queued":
    case "new_chat":
    case "needs_arguments":
      return null;
    default: {
      // Any other result is only words. This does not compile until they are translated.
      const translate = t.slash.results[sent.kind] as (result: typeof sent) => Wording;
      return note("info", ...translate(sent));
    }
  }
}
