import { useEffect, useState } from "react";

import { listen } from "../engine/events";

/** Longer than a double click. */
const CLICK_GUARD_MS = 600;

/** True just after a card has appeared or moved, when a click may be meant for something else. */
export function useClickGuard(): boolean {
  const [isGuarded, setGuarded] = useState(true);
  useEffect(() => {
    const release = (): void => setGuarded(false);
    let timer = setTimeout(release, CLICK_GUARD_MS);
    const stop = listen((event) => {
      if (event.kind !== "chat" || event.event.kind !== "ask_closed") return;
      setGuarded(true);
      clearTimeout(timer);
      timer = setTimeout(release, CLICK_GUARD_MS);
    });
    return () => {
      clearTimeout(timer);
      stop();
    };
  }, []);
  return isGuarded;
}
