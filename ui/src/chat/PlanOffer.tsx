import { Play } from "lucide-react";
import { type ReactNode, useEffect } from "react";

import { Button } from "../components/Button";
import { chat } from "../engine/commands";
import type { ChatView, MessageId, SessionId } from "../engine/protocol";
import { useTask } from "../engine/useTask";
import { useText } from "../i18n/text";
import { ProblemNote } from "../problems/ProblemNote";
import { lastConversationMessage } from "./view";

/** The last message that each chat had in another mode. Only an answer after it is a plan. */
const beforePlanning = new Map<SessionId, MessageId>();

/** After an answer in Plan mode, one click switches to Auto and carries it out. */
export function PlanOffer({ view, onSend }: { view: ChatView; onSend: () => void }): ReactNode {
  const t = useText();
  const task = useTask();
  const { id, options } = view.session;
  const last = lastConversationMessage(view.page.messages);
  const isPlanning = options.mode === "plan";

  useEffect(() => {
    if (!isPlanning && last && task.state !== "running") beforePlanning.set(id, last.id);
  }, [id, isPlanning, last, task.state]);

  const carryOut = async (): Promise<void> => {
    await chat.setOptions(id, { ...options, mode: "auto" });
    try {
      await chat.send({ kind: "existing", session: id }, t.modes.carryOutMessage);
    } catch (thrown) {
      await chat.setOptions(id, options);
      throw thrown;
    }
    onSend();
  };

  const isAnswer = last?.message.role === "assistant" && last.message.ending.kind === "complete";
  if (!isPlanning || view.turn || !isAnswer || last.id <= (beforePlanning.get(id) ?? 0))
    return null;
  return (
    <>
      <div className="row plan-offer">
        <Button
          look="primary"
          icon={Play}
          busy={task.state === "running"}
          onClick={() => task.run(carryOut)}
        >
          {t.modes.carryOut}
        </Button>
        <p className="hint">{t.modes.carryOutHint}</p>
      </div>
      {task.state === "failed" && <ProblemNote problem={task.failure} />}
    </>
  );
}
