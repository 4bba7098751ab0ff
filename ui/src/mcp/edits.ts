import { create } from "zustand";

import type { ServerInput } from "../engine/protocol";
import type { ServerFields } from "./form";

/** Unsaved edits in a server's editor. `null` means unchanged. */
export interface EntryEdits {
  mode: ServerInput["kind"] | null;
  /** Holds only the edited fields, so that saving keeps changes made elsewhere meanwhile. */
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

// Edits survive a change of screen. They may hold a typed secret, so they are kept only in memory.
const useStore = create(() => new Map<string, EntryEdits>());

export const useEntryEdits = (server: string): EntryEdits =>
  useStore((servers) => servers.get(server) ?? UNTOUCHED);

export function setEntryEdits(server: string, edits: EntryEdits): void {
  useStore.setState((servers) => new Map(servers).set(server, edits), true);
}
