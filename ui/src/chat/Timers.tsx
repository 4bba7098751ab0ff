import type { ReactNode } from "react";

import { useNow } from "../components/useNow";
import { formatTimer } from "../i18n/format";
import { useText } from "../i18n/text";

const useSecondsUntil = (at: number): number => Math.max(0, Math.ceil((at - useNow(250)) / 1000));

/** The time until the next try. */
export function Countdown(props: { at: number; attempt: number; of: number }): ReactNode {
  const t = useText();
  return (
    <span className="muted numeric" role="timer">
      {t.chat.retrying(useSecondsUntil(props.at), props.attempt, props.of)}
    </span>
  );
}

/** The time that is left to answer a question. */
export function Expiry({ at, words }: { at: number; words: (time: string) => string }): ReactNode {
  const t = useText();
  return (
    <span className="badge warning numeric" role="timer">
      {words(formatTimer(t, useSecondsUntil(at) * 1000))}
    </span>
  );
}

export function Elapsed({ since }: { since: number }): ReactNode {
  const t = useText();
  return formatTimer(t, Math.max(0, useNow(500) - since));
}
