// A key press must wait for a frame that is being drawn. So during typing, streamed text is drawn
// less often, and by choice just after a key's own frame, when the next key is furthest away.

const DRAW_INTERVAL_MS = 40;
const DRAW_INTERVAL_WHILE_TYPING_MS = 125;
/** Typing is over after this long without a key. */
const TYPING_PAUSE_MS = 350;

export interface Pacer {
  /** Has `draw` called at the next good moment. */
  request: () => void;
  cancel: () => void;
  stop: () => void;
}

export function createPacer(draw: () => void): Pacer {
  let isWanted = false;
  let drawnAt = 0;
  /** Calls off the next draw. It is unset while none is planned. */
  let unplan: (() => void) | undefined;
  let typing: ReturnType<typeof setTimeout> | undefined;

  const drawNow = (): void => {
    unplan = undefined;
    if (!isWanted) return;
    isWanted = false;
    drawnAt = performance.now();
    draw();
  };
  const after = (delay: number, next: () => void): void => {
    const timer = setTimeout(next, delay);
    unplan = () => clearTimeout(timer);
  };
  // A hidden window gets no frames, and so draws nothing.
  const inFrame = (next: () => void): void => {
    const frame = requestAnimationFrame(next);
    unplan = () => cancelAnimationFrame(frame);
  };
  const schedule = (): void => {
    if (unplan) return;
    const interval = typing === undefined ? DRAW_INTERVAL_MS : DRAW_INTERVAL_WHILE_TYPING_MS;
    after(drawnAt + interval - performance.now(), () => inFrame(drawNow));
  };
  const endTyping = (): void => {
    clearTimeout(typing);
    typing = undefined;
    document.documentElement.removeAttribute("data-typing");
  };
  const onInput = (): void => {
    clearTimeout(typing);
    typing = setTimeout(endTyping, TYPING_PAUSE_MS);
    document.documentElement.toggleAttribute("data-typing", true);
    unplan?.();
    inFrame(() => after(0, drawNow));
  };
  window.addEventListener("input", onInput);

  return {
    request: () => {
      isWanted = true;
      schedule();
    },
    cancel: () => {
      isWanted = false;
    },
    stop: () => {
      isWanted = false;
      window.removeEventListener("input", onInput);
      unplan?.();
      endTyping();
    },
  };
}
