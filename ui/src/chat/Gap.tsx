import { ArrowDown, ArrowUp } from "lucide-react";
import type { ReactNode } from "react";

import { Button } from "../components/Button";
import { useText } from "../i18n/text";
import type { Some } from "./gaps";

const AT_A_TIME = 75;

interface Props {
  entries: Some;
  onDraw: (entries: Some) => void;
  holdPlace: () => void;
}

/** Stands for entries that are not drawn. It is filled from the side that the reader comes from. */
export function Gap({ entries, onDraw, holdPlace }: Props): ReactNode {
  const t = useText();
  const drawLast = (): void => {
    holdPlace();
    onDraw(entries.slice(-AT_A_TIME));
  };
  return (
    <div className="passed-over">
      <Button small icon={ArrowDown} onClick={() => onDraw(entries.slice(0, AT_A_TIME))}>
        {t.messages.later}
      </Button>
      <hr />
      <Button small icon={ArrowUp} onClick={drawLast}>
        {t.chat.earlier}
      </Button>
    </div>
  );
}
