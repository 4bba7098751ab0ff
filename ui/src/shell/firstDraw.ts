import { useEffect } from "react";
import { create } from "zustand";

import { app, chat } from "../engine/commands";
import type { BlankChat } from "../engine/protocol";

const useStore = create<{ isDrawn: boolean; blank?: BlankChat }>(() => ({ isDrawn: false }));

/** Asks for the blank chat beside the settings, so that the first frame has the composer in it. */
export async function fetchAhead(): Promise<void> {
  if (useStore.getState().isDrawn) return;
  // The screen asks again, and shows the failure.
  useStore.setState({ blank: await chat.blank().catch(() => undefined) });
}

export function fetchedAhead(): BlankChat | undefined {
  const { isDrawn, blank } = useStore.getState();
  return isDrawn ? undefined : blank;
}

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
