import { Plug } from "lucide-react";
import type { ReactNode } from "react";

import { AskFrame, type AskProps } from "../chat/AskFrame";
import { Button } from "../components/Button";
import { chat } from "../engine/commands";
import { useText } from "../i18n/text";
import { runWithToast } from "../problems/report";

/** A placeholder in the chat, while the setup card is open as a dialog. */
export function SetupAsk({ ask, question }: AskProps<"setup">): ReactNode {
  const t = useText();
  const cancel = (
    <Button onClick={() => runWithToast(chat.answer(ask.id, { kind: "deny" }))}>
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
