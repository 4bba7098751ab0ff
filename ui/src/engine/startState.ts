import { app, chat, settings } from "./commands";
import { connect } from "./events";
import { type Failure, toFailure } from "./failure";
import type { BlankChat, SettingsView, SlashInfo, WindowState } from "./protocol";

/** All that the first screen needs, so that it is drawn in one go. */
export interface StartState {
  settings: SettingsView;
  window: WindowState;
  blank: BlankChat | undefined;
  /** Without them, the start of a command and a quick Enter would go to the model. */
  commands: SlashInfo[];
}

export type Start = { state: StartState } | { failure: Failure };

export async function loadStartState(): Promise<Start> {
  try {
    // Each screen asks again once it is drawn, so these answers need not wait for the events.
    const [, view, window, commands, blank] = await Promise.all([
      connect(),
      settings.get(),
      app.windowState(),
      chat.commands(),
      // The screen shows this failure itself.
      chat.blank(null).catch(() => undefined),
    ]);
    return { state: { settings: view, window, blank, commands } };
  } catch (thrown) {
    return { failure: toFailure(thrown) };
  }
}
