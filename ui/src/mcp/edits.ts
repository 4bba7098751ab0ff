import { create } from "zustand";

import type { ServerInput } from "../engine/protocol";
import type { ServerFields } from "./form";

/** What was typed into a server's editor. `null` is as it was saved. */
export interface EntryEdits {
  mode: ServerInput["kind"] | null;
  /** Only those that were changed, so that a save undoes nothing that was set elsewhere since. */
  fields: Partial<ServerFields> | null;
  text: string | null;
}

export const UNTOUCHED: EntryEdits = { mode: null, fields: null, text: null };

export const isTouched = ({ fields, text }: EntryEdits): boolean => (fields ?? text) !== null;

export function changesIn(next: ServerFields, shown: ServerFields): Partial<ServerFields> {
  const isChanged = ([key, value]: [string, unknown]): boolean =>
    value !== shown[key as keyof ServerFields];
  return Object.fromEntries(Object.entries(next).filter(isChanged));
}

// They outlast the screen. They may hold a typed secret, so they go into no storage.
const useStore = create(() => new Map<string, EntryEdits>());

export const useEntryEdits = (server: string): EntryEdits =>
  useStore((servers) => servers.get(server) ?? UNTOUCHED);

export function setEntryEdits(server: string, edits: EntryEdits): void {
  useStore.setState((servers) => new Map(servers).set(server, edits), true);
}
