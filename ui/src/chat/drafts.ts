import { create } from "zustand";

import { chat } from "../engine/commands";
import { logFailure } from "../engine/failure";
import type { Event, SessionId } from "../engine/protocol";
import { attempt } from "../problems/report";

const SAVE_AFTER_MS = 300;

/** `null` is the blank chat. */
type Owner = SessionId | null;

/** What was typed since the page loaded. It is newer than the draft in any snapshot. */
const useTyped = create<ReadonlyMap<Owner, string>>(() => new Map());

const unsaved = new Set<Owner>();
let timer: ReturnType<typeof setTimeout> | undefined;
let lastSave: Promise<unknown> = Promise.resolve();

export function useDraft(owner: Owner, saved: string): string {
  return useTyped((typed) => typed.get(owner)) ?? saved;
}

export function setDraft(owner: Owner, text: string): void {
  useTyped.setState((typed) => new Map(typed).set(owner, text), true);
  unsaved.add(owner);
  timer ??= setTimeout(saveDrafts, SAVE_AFTER_MS);
}

export function saveDrafts(): void {
  clearTimeout(timer);
  timer = undefined;
  for (const owner of unsaved) {
    // Commands run side by side, so each save waits for the one before. The text stays on the
    // screen if one fails, and the next key tries again.
    const save = (): Promise<void> => chat.saveDraft(owner, useTyped.getState().get(owner) ?? "");
    lastSave = lastSave.then(save).catch(logFailure("save a draft"));
  }
  unsaved.clear();
}

/** Puts text that was not sent back in front of whatever has been typed since. */
export function giveBack(owner: Owner, texts: string[], saved = ""): void {
  const draft = useTyped.getState().get(owner) ?? saved;
  setDraft(owner, [...texts, draft].filter(Boolean).join("\n\n"));
}

export function keepUnsent(event: Event): void {
  if (event.kind !== "chat" || event.event.kind !== "ended") return;
  const { unsent } = event.event;
  if (unsent.length === 0) return;
  if (useTyped.getState().has(event.session)) giveBack(event.session, unsent);
  else
    attempt(chat.open(event.session).then(({ draft }) => giveBack(event.session, unsent, draft)));
}
