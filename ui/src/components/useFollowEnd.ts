import { type RefCallback, useCallback, useRef, useState } from "react";

const NEAR_END = 24;

interface FollowEnd {
  /** For a scrolling element with one child. */
  attach: RefCallback<HTMLElement>;
  following: boolean;
  toEnd: () => void;
  /** Call before content is added above, to keep what is in view where it is. */
  holdPlace: () => void;
  /** Scrolls what is at this height of the window into the upper part of the view. */
  bringUp: (y: number) => void;
}

/** Keeps the end of growing content in view, until the reader moves up. */
export function useFollowEnd(): FollowEnd {
  const [following, setFollowing] = useState(true);
  const controls = useRef<Pick<FollowEnd, "toEnd" | "holdPlace" | "bringUp">>(null);

  const attach = useCallback((view: HTMLElement) => {
    let follows = true;
    let lastTop = 0;
    let heldFromEnd: number | null = null;
    const atEnd = (): boolean => view.scrollHeight - view.scrollTop - view.clientHeight < NEAR_END;
    const follow = (next: boolean): void => {
      follows = next;
      setFollowing(next);
    };
    const moveTo = (top: number): void => {
      heldFromEnd = null;
      view.scrollTop = top;
      lastTop = view.scrollTop;
    };
    const onScroll = (): void => {
      if (atEnd()) follow(true);
      else if (view.scrollTop < lastTop) follow(false);
      lastTop = view.scrollTop;
    };
    // A row that the reader opens must stay under the pointer.
    const onClick = (event: Event): void => {
      const holders = "[aria-expanded=false], [data-holds-place]";
      if (event.target instanceof Element && event.target.closest(holders)) {
        follows = false;
      }
    };
    const observer = new ResizeObserver(() => {
      // The reader may have moved in this very frame, ahead of the scroll event.
      if (view.scrollTop < lastTop) onScroll();
      if (heldFromEnd !== null) moveTo(view.scrollHeight - heldFromEnd);
      else if (follows) moveTo(view.scrollHeight);
      follow(atEnd());
    });
    // The view moves up by itself when something is removed, and what follows may hide that by
    // the next frame. It must not pass for the reader's doing.
    const removals = new MutationObserver((changes) => {
      if (!changes.some(({ removedNodes }) => removedNodes.length > 0)) return;
      if (view.scrollHeight - view.clientHeight >= lastTop) return;
      lastTop = view.scrollTop;
      // Observing afresh reports once, even if all is back at its old size by then.
      observer.unobserve(view);
      observer.observe(view);
    });
    removals.observe(view.parentElement ?? view, { childList: true, subtree: true });
    observer.observe(view);
    if (view.firstElementChild) observer.observe(view.firstElementChild);
    view.addEventListener("scroll", onScroll, { passive: true });
    view.addEventListener("click", onClick, { capture: true });
    controls.current = {
      toEnd: () => {
        moveTo(view.scrollHeight);
        follow(true);
      },
      bringUp: (y) => {
        moveTo(view.scrollTop + y - view.getBoundingClientRect().top - view.clientHeight / 4);
        follow(atEnd());
      },
      holdPlace: () => {
        heldFromEnd = view.scrollHeight - view.scrollTop;
      },
    };
    return () => {
      observer.disconnect();
      removals.disconnect();
      view.removeEventListener("scroll", onScroll);
      view.removeEventListener("click", onClick, { capture: true });
    };
  }, []);

  return {
    attach,
    following,
    toEnd: useCallback(() => controls.current?.toEnd(), []),
    bringUp: (y) => controls.current?.bringUp(y),
    holdPlace: useCallback(() => controls.current?.holdPlace(), []),
  };
}
