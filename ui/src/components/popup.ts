import { type Ref, useImperativeHandle } from "react";

import { lazyModule } from "./lazyModule";

export const useRadix = lazyModule(() => import("./radix"));

/** The distance of a popup from its button, and from the window's edges. */
export const SPACING = { sideOffset: 4, collisionPadding: 8 } as const;

/** Stands in for a Radix trigger, so that a popup need exist only while it is open. */
export function Anchor({ element, ref }: { element: HTMLElement; ref?: Ref<HTMLElement> }): null {
  useImperativeHandle(ref, () => element, [element]);
  return null;
}

/** An `onInteractOutside` that leaves it to the click on `button` to close its own popup. */
export const ignoring =
  (button: HTMLElement) =>
  (event: Event): void => {
    if (button.contains(event.target as Node)) event.preventDefault();
  };

/** An `onCloseAutoFocus`. Radix has lost its trigger by then, since that goes with the popup. */
export const returningFocusTo =
  (opener: Element | null) =>
  (event: Event): void => {
    event.preventDefault();
    // The chosen item may have given the focus to something that it opened.
    if (document.activeElement === document.body && opener instanceof HTMLElement)
      opener.focus({ preventScroll: true });
  };

/** Call it before a popup closes. Later, the page might first rescue the focus to somewhere else. */
export function takeFocusFromPopup(button: HTMLElement | null | undefined): void {
  if (document.activeElement?.closest("[data-radix-popper-content-wrapper]"))
    button?.focus({ preventScroll: true });
}
