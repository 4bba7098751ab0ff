import { useEffect } from "react";

/** Long enough for a closing dialog or menu to hand the focus back by itself. */
const GRACE_MS = 50;

const WATCHED = {
  subtree: true,
  childList: true,
  attributeFilter: ["disabled", "hidden", "data-state"],
};

/** A `ref` in place of `autoFocus`, which scrolls a dialog a little for a pinned button. */
export function focusWithoutScrolling(element: HTMLElement | null): void {
  element?.focus({ preventScroll: true });
}

const canHoldFocus = (element: HTMLElement): boolean =>
  element.getClientRects().length > 0 && !element.matches(":disabled");

/**
 * When the control that has the focus is removed, hidden or disabled, the focus goes to the field
 * called `fallbackId` if that is on screen, and otherwise to the nearest part that is still there.
 */
export function useFocusRescue(fallbackId: string): void {
  useEffect(() => {
    /** The last focused element and its ancestors, innermost first. */
    let focusPath: HTMLElement[] = [];
    let timer: number | undefined;

    const rescue = (): void => {
      timer = undefined;
      const [held] = focusPath;
      const active = document.activeElement;
      if (!held || (active !== held && active !== document.body)) return;
      if (canHoldFocus(held)) {
        // The user has clicked on the background.
        if (active !== held) watcher.disconnect();
        return;
      }
      const near = focusPath.find(canHoldFocus);
      const main = document.querySelector("main");
      const isInMain = !near || main?.contains(near);
      const home = isInMain && !document.querySelector(".dialog");
      const next = (home ? document.getElementById(fallbackId) : null) ?? near ?? main;
      if (next && next.tabIndex < 0) next.tabIndex = -1;
      focusWithoutScrolling(next);
    };
    const watcher = new MutationObserver(() => (timer ??= window.setTimeout(rescue, GRACE_MS)));
    const follow = (event: FocusEvent): void => {
      focusPath = event
        .composedPath()
        .filter((part) => part instanceof HTMLElement)
        .filter((part) => !part.contains(document.body));
      // Stop observing while the composer has the focus, since a streaming reply would fire it
      // often.
      if (focusPath[0]?.id === fallbackId) watcher.disconnect();
      else watcher.observe(document.body, WATCHED);
    };

    document.addEventListener("focusin", follow);
    return () => {
      document.removeEventListener("focusin", follow);
      watcher.disconnect();
      clearTimeout(timer);
    };
  }, [fallbackId]);
}
