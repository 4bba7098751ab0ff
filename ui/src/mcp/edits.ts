import { create } from "zustand";

import type { ServerInput } from "../engine/protocol";
import type { ServerFields } from "./form";

/** What was typed into a server's editor. `null` is as it was saved. */
export interface EntryEdits {
  mode: ServerInput["kind"] | null;
  fields: ServerFields | null;
  text: string | null;
}

export const UNTOUCHED: EntryEdits = { mode: null, fields: null, text: null };

export const isTouched = ({ fields, text }: EntryEdits): boolean => (fields ?? text) !== null;

// They outlast the screen. They may hold a typed secret, so they go into no storage.
const useStore = create(() => new Map<string, EntryEdits>());

export const useEntryEdits = (server: string): EntryEdits =>
  useStore((servers) => servers.get(server) ?? UNTOUCHED);

export function setEntryEdits(server: string, edits: EntryEdits): void {
  useStore.setState((servers) => new Map(servers).set(server, edits), true);
}
