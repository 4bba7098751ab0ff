import { Tooltip } from "radix-ui";
import { type ReactNode, useEffect, useState } from "react";

import { Anchor, SPACING } from "./popup";

const HOVER_DELAY_MS = 500;

const ownerOf = (target: EventTarget | null): HTMLElement | null =>
  target instanceof Element ? target.closest("[data-tooltip]:not([aria-expanded=true])") : null;

/** Shows the `data-tooltip` of the element that is under the pointer, or was reached by a key. */
export function Tooltips(): ReactNode {
  const [owner, setOwner] = useState<HTMLElement | null>(null);

  useEffect(() => {
    let hovered: HTMLElement | null = null;
    let timer: number | undefined;
    const hide = (): void => {
      clearTimeout(timer);
      setOwner(null);
    };
    const hover = (target: EventTarget | null): void => {
      const next = ownerOf(target);
      if (next === hovered) return;
      hovered = next;
      hide();
      if (next) timer = window.setTimeout(setOwner, HOVER_DELAY_MS, next);
    };
    const focus = ({ target, relatedTarget }: FocusEvent): void => {
      const next = ownerOf(target);
      // A dialog or a menu that moves the focus to a button shows no tooltip.
      const layer = next?.closest("[role=dialog]") ?? document;
      if (next?.matches(":focus-visible") && layer.contains(relatedTarget as Node | null))
        setOwner(next);
    };
    const listening = new AbortController();
    const { signal } = listening;
    document.addEventListener("pointermove", ({ target }) => hover(target), { signal });
    document.documentElement.addEventListener("pointerleave", () => hover(null), { signal });
    document.addEventListener("focusin", focus, { signal });
    for (const name of ["pointerdown", "keydown", "focusout"])
      document.addEventListener(name, hide, { signal });
    return () => {
      listening.abort();
      clearTimeout(timer);
    };
  }, []);

  useEffect(() => {
    if (!owner) return undefined;
    const removal = new MutationObserver(() => {
      if (!owner.isConnected) setOwner(null);
    });
    removal.observe(document.body, { childList: true, subtree: true });
    return () => removal.disconnect();
  }, [owner]);

  if (!owner?.isConnected) return null;
  return (
    <Tooltip.Provider disableHoverableContent>
      <Tooltip.Root open onOpenChange={() => setOwner(null)}>
        <Tooltip.Trigger asChild>
          <Anchor element={owner} />
        </Tooltip.Trigger>
        <Tooltip.Portal>
          <Tooltip.Content className="tooltip" {...SPACING}>
            {owner.dataset.tooltip}
          </Tooltip.Content>
        </Tooltip.Portal>
      </Tooltip.Root>
    </Tooltip.Provider>
  );
}
