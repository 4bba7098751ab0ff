// Typing has priority over streamed text. A key press must wait for a frame that is being drawn, so
// during typing the text is drawn just after a key's own frame, long before the next key.

const DRAW_INTERVAL_MS = 40;
const DRAW_INTERVAL_WHILE_TYPING_MS = 1000;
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
  let timer: ReturnType<typeof setTimeout> | undefined;
  let typing: ReturnType<typeof setTimeout> | undefined;

  const drawIfDue = (every: number): void => {
    if (!isWanted || performance.now() - drawnAt < every) return;
    isWanted = false;
    drawnAt = performance.now();
    draw();
  };
  const schedule = (): void => {
    if (!isWanted || typing !== undefined || timer !== undefined) return;
    // A hidden window gets no frames, and so draws nothing.
    const inFrame = (): void => {
      timer = undefined;
      if (typing === undefined) drawIfDue(0);
    };
    timer = setTimeout(
      () => requestAnimationFrame(inFrame),
      drawnAt + DRAW_INTERVAL_MS - performance.now(),
    );
  };
  const endTyping = (): void => {
    clearTimeout(typing);
    typing = undefined;
    document.documentElement.removeAttribute("data-typing");
    schedule();
  };
  const onInput = (): void => {
    clearTimeout(typing);
    typing = setTimeout(endTyping, TYPING_PAUSE_MS);
    document.documentElement.toggleAttribute("data-typing", true);
    requestAnimationFrame(() => setTimeout(() => drawIfDue(DRAW_INTERVAL_WHILE_TYPING_MS)));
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
      endTyping();
    },
  };
}
