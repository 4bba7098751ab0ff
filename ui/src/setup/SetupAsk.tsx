import { Plug } from "lucide-react";
import type { ReactNode } from "react";

import { AskFrame } from "../chat/AskFrame";
import { Button } from "../components/Button";
import { chat } from "../engine/commands";
import type { AskId, Question } from "../engine/protocol";
import { useText } from "../i18n/text";
import { runWithToast } from "../problems/report";

interface Props {
  id: AskId;
  question: Extract<Question, { kind: "setup" }>;
}

/** A placeholder in the chat, while the setup card is open as a dialog. */
export function SetupAsk({ id, question }: Props): ReactNode {
  const t = useText();
  const cancel = (
    <Button onClick={() => runWithToast(chat.answer(id, { kind: "deny" }))}>
      {t.common.cancel}
    </Button>
  );
  return (
    <AskFrame
      asksForInput
      icon={Plug}
      title={t.setup.title(question.title)}
      hint={t.setup.waiting}
      aside={cancel}
    />
  );
}
