import { ArrowDown, ArrowUp } from "lucide-react";
import type { ReactNode } from "react";

import { Button } from "../components/Button";
import { useText } from "../i18n/text";
import type { MessageRefs } from "./gaps";

const PAGE_SIZE = 75;

interface Props {
  entries: MessageRefs;
  onDraw: (entries: MessageRefs) => void;
  keepScrollPosition: () => void;
}

/** A placeholder for entries that are not drawn. They can be loaded from either end. */
export function Gap({ entries, onDraw, keepScrollPosition }: Props): ReactNode {
  const t = useText();
  const drawLast = (): void => {
    keepScrollPosition();
    onDraw(entries.slice(-PAGE_SIZE));
  };
  return (
    <div className="stack passed-over">
      <Button small icon={ArrowDown} onClick={() => onDraw(entries.slice(0, PAGE_SIZE))}>
        {t.messages.later}
      </Button>
      <hr />
      <Button small icon={ArrowUp} onClick={drawLast}>
        {t.chat.earlier}
      </Button>
    </div>
  );
}
