import { useEffect, useState } from "react";

/** The longest delay that `setTimeout` takes. */
const MAX_TIMEOUT_MS = 2 ** 31 - 1;

/** The time in epoch milliseconds, read again every `period`. For a clock that is seen to run. */
export function useNow(period: number): number {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), period);
    return () => clearInterval(timer);
  }, [period]);
  return now;
}

/** The time, read again only at the moment that `next` gives for it. */
export function useNowUntil(next: (now: number) => number): number {
  const [now, setNow] = useState(Date.now);
  const due = next(now);
  useEffect(() => {
    if (due <= now) return;
    const read = (): void => setNow(Date.now());
    const timer = setTimeout(read, Math.min(due - Date.now(), MAX_TIMEOUT_MS));
    // Timers are paused while the computer sleeps.
    const catchUp = (): void => {
      if (Date.now() >= due) read();
    };
    window.addEventListener("focus", catchUp);
    window.addEventListener("pointerover", catchUp);
    return () => {
      clearTimeout(timer);
      window.removeEventListener("focus", catchUp);
      window.removeEventListener("pointerover", catchUp);
    };
  }, [due, now]);
  return now;
}
