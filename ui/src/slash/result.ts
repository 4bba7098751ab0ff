import { useEffect } from "react";
import { create } from "zustand";

import { listen } from "../engine/events";
import type { Event, SendResult, SessionId } from "../engine/protocol";
import { navigate } from "../shell/route";

/** `null` is the blank chat. */
type ChatKey = SessionId | null;

/** The last command's result. It is in a store, since it may be for a chat that is not open yet. */
const useStore = create<{ owner: ChatKey; sent: SendResult | null }>(() => ({
  owner: null,
  sent: null,
}));

export const showResult = (owner: ChatKey, sent: SendResult): void =>
  useStore.setState({ owner, sent });

export const dismissResult = (): void => useStore.setState({ sent: null });

/** Dismisses the note that a background task has started, once its report arrives. */
function dismissReported(event: Event): void {
  if (event.kind !== "chat" || event.event.kind !== "saved") return;
  const { message } = event.event.saved;
  const { sent } = useStore.getState();
  if (message.role !== "note" || message.note.kind !== "background") return;
  if (sent?.kind === "background" && sent.session === message.note.session) dismissResult();
}

listen(dismissReported);

export function useResult(owner: ChatKey): SendResult | null {
  useEffect(() => {
    if (useStore.getState().owner !== owner) dismissResult();
  }, [owner]);
  return useStore((result) => (result.owner === owner ? result.sent : null));
}

export function enterBranch(session: SessionId): void {
  showResult(session, { kind: "branched", session });
  navigate({ screen: "chat", session });
}
