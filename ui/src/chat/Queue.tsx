import { CornerDownRight, X } from "lucide-react";
import type { ReactNode } from "react";

import { IconButton } from "../components/Button";
import { chat } from "../engine/commands";
import type { SessionId } from "../engine/protocol";
import { useText } from "../i18n/text";
import { runWithToast } from "../problems/report";

export function Queue({ id, queued }: { id: SessionId; queued: string[] }): ReactNode {
  const t = useText();
  if (queued.length === 0) return null;
  return (
    <ul className="queue" aria-label={t.chat.queue}>
      {queued.map((text, index) => (
        <li key={index} className="row">
          <CornerDownRight />
          <span className="truncate grow">{text}</span>
          <span className="hint">{t.chat.queued}</span>
          <IconButton
            small
            icon={X}
            label={t.chat.unqueue}
            onClick={() => runWithToast(chat.unqueue(id, index))}
          />
        </li>
      ))}
    </ul>
  );
}
