import { useEffect } from "react";

/** Long enough for a closing dialog or menu to hand the focus back by itself. */
const GRACE_MS = 50;

const WATCHED = {
  subtree: true,
  childList: true,
  attributeFilter: ["disabled", "hidden", "data-state"],
};

/** A `ref` in place of `autoFocus`, which scrolls a dialog a little for a pinned button. */
export function focusInPlace(element: HTMLElement | null): void {
  element?.focus({ preventScroll: true });
}

const canHoldFocus = (element: HTMLElement): boolean =>
  element.getClientRects().length > 0 && !element.matches(":disabled");

/**
 * When the control that has the focus is removed, hidden or disabled, the focus goes to the field
 * called `homeId` if that is on screen, and otherwise to the nearest part that is still there.
 */
export function useFocusRescue(homeId: string): void {
  useEffect(() => {
    /** The control that had the focus last, and the parts around it from the inside out. */
    let trail: HTMLElement[] = [];
    let timer: number | undefined;

    const rescue = (): void => {
      timer = undefined;
      const [held] = trail;
      const active = document.activeElement;
      if (!held || (active !== held && active !== document.body)) return;
      if (canHoldFocus(held)) {
        // The user has clicked beside it.
        if (active !== held) watcher.disconnect();
        return;
      }
      const near = trail.find(canHoldFocus);
      const main = document.querySelector("main");
      const isInMain = !near || main?.contains(near);
      const home = isInMain && !document.querySelector(".dialog");
      const next = (home ? document.getElementById(homeId) : null) ?? near ?? main;
      if (next && next.tabIndex < 0) next.tabIndex = -1;
      focusInPlace(next);
    };
    const watcher = new MutationObserver(() => (timer ??= window.setTimeout(rescue, GRACE_MS)));
    const follow = (event: FocusEvent): void => {
      trail = event
        .composedPath()
        .filter((part) => part instanceof HTMLElement)
        .filter((part) => !part.contains(document.body));
      // A reply that streams while the user types is not watched.
      if (trail[0]?.id === homeId) watcher.disconnect();
      else watcher.observe(document.body, WATCHED);
    };

    document.addEventListener("focusin", follow);
    return () => {
      document.removeEventListener("focusin", follow);
      watcher.disconnect();
      clearTimeout(timer);
    };
  }, [homeId]);
}
