import { useEffect } from "react";
import { create } from "zustand";

import { app } from "../engine/commands";

const useStore = create(() => ({ isDrawn: false }));

/** Whether the first screen has been painted. What that screen does not need waits for this. */
export const useIsDrawn = (): boolean => useStore((store) => store.isDrawn);

function announce(): void {
  if (useStore.getState().isDrawn) return;
  useStore.setState({ isDrawn: true });
  // The engine goes on by itself if it is never told.
  app.drawn().catch(() => undefined);
}

/** For each screen that can be the first. */
export function useFirstDraw(isComplete: boolean): void {
  useEffect(() => {
    if (isComplete) requestAnimationFrame(() => setTimeout(announce));
  }, [isComplete]);
}
