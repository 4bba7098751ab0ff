import { create } from "zustand";

import type { AskId, Event } from "../engine/protocol";
import { EMPTY_FORM, type FormValues } from "../forms/values";

/** Half-filled server forms are kept here, so that switching chats does not lose them. */
const useStore = create<Partial<Record<AskId, FormValues>>>(() => ({}));

export const useFormValues = (ask: AskId): FormValues => useStore((all) => all[ask] ?? EMPTY_FORM);

export function setFormValues(ask: AskId, entered: FormValues | undefined): void {
  useStore.setState({ [ask]: entered });
}

export function forgetAnswered(event: Event): void {
  if (event.kind === "chat" && event.event.kind === "ask_closed")
    setFormValues(event.event.id, undefined);
}
