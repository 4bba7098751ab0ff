import { create } from "zustand";

import { app } from "../engine/commands";
import { logFailure } from "../engine/failure";
import type { SessionId, WindowState } from "../engine/protocol";
import { currentRoute, navigate, onNavigate } from "./route";

export const useWindowState = create<WindowState>(() => ({
  open_chat: null,
  sidebar_width: null,
  is_sidebar_hidden: false,
}));

let lastSave: Promise<unknown> = Promise.resolve();

export function remember(change: Partial<WindowState>): void {
  useWindowState.setState(change);
  // Commands run concurrently, so each save waits for the one before.
  const save = (): Promise<void> => app.setWindowState(useWindowState.getState());
  lastSave = lastSave.then(save).catch(logFailure("remember the window"));
}

export const toggleSidebar = (): void =>
  remember({ is_sidebar_hidden: !useWindowState.getState().is_sidebar_hidden });

/** A saved chat counts once it has opened, so that nothing is written to a damaged database. */
export function rememberChat(open_chat: SessionId | null): void {
  if (open_chat !== useWindowState.getState().open_chat) remember({ open_chat });
}

/** Once, before the first screen. A reloaded page stays where it was. */
export function restoreWindow(state: WindowState): void {
  useWindowState.setState(state);
  const route = currentRoute();
  if (route.screen === "chat") navigate({ ...route, session: route.session ?? state.open_chat });
  onNavigate((next) => {
    if (next.screen === "chat" && next.session === null) rememberChat(null);
  });
}
