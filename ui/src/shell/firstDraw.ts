import { useEffect } from "react";
import { create } from "zustand";

import { app } from "../engine/commands";
import { logFailure } from "../engine/failure";
import type { BlankChat, SlashInfo } from "../engine/protocol";
import type { StartState } from "../engine/startState";

const useStore = create<{ isDrawn: boolean; blank?: BlankChat; commands?: SlashInfo[] }>(() => ({
  isDrawn: false,
}));

/** These come together with the settings, so that the first frame has a working composer. */
export const keepPrefetched = ({ blank, commands }: StartState): void =>
  useStore.setState({ blank, commands });

export const prefetchedCommands = (): SlashInfo[] | undefined => useStore.getState().commands;

export function prefetchedBlankChat(): BlankChat | undefined {
  const { isDrawn, blank } = useStore.getState();
  return isDrawn ? undefined : blank;
}

/** Whether the first screen has been painted. What that screen does not need waits for this. */
export const useIsDrawn = (): boolean => useStore((store) => store.isDrawn);

const afterPaint = (): Promise<void> =>
  new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));

/** A frame is on the screen only once the next has begun. */
export const afterShown = (): Promise<void> => afterPaint().then(afterPaint);

/** For each screen that can be the first. */
export function useFirstDraw(isComplete: boolean): void {
  useEffect(() => {
    if (isComplete) void afterShown().then(() => useStore.setState({ isDrawn: true }));
  }, [isComplete]);
}

/** Lets the servers start. Many at once take the whole processor, so the page finishes first. */
export function useServersStart(isLoaded: boolean): void {
  useEffect(() => {
    if (!isLoaded) return;
    // If this fails, the engine starts the servers after a timeout.
    afterShown().then(app.drawn).catch(logFailure("report the first screen"));
  }, [isLoaded]);
}
