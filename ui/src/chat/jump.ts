import { useCallback, useEffect, useEffectEvent, useState } from "react";
import { create } from "zustand";

import { chat } from "../engine/commands";
import { type Failure, toFailure } from "../engine/failure";
import type { ChatView, MessageId, MessagePage, SessionId } from "../engine/protocol";
import { navigate } from "../shell/route";
import type { Gaps } from "./gaps";

/** How many messages are drawn on each side of one that is far from the others. */
const DRAWN_AROUND = 30;

export type Arrow = "previous" | "next";

export interface JumpTarget {
  session: SessionId;
  message: MessageId;
  /** What a search found in it. */
  words: string[];
  /** The version arrow that was clicked, if that caused the jump. */
  arrow?: Arrow;
}

const usePendingJump = create<{ target: JumpTarget | null }>(() => ({ target: null }));

export function jumpTo(target: JumpTarget): void {
  usePendingJump.setState({ target });
  navigate({ screen: "chat", session: target.session });
}

type Jump =
  | { state: "none" | "finding" | "gone" }
  | { state: "failed"; failure: Failure }
  | { state: "found"; target: JumpTarget };

const NONE: Jump = { state: "none" };

/** Loads the message that `jumpTo` asked for. Returns the state, and a function that resets it. */
export function useJump(
  session: SessionId,
  shown: MessagePage,
  refresh: () => Promise<ChatView | null> | undefined,
  prepend: (earlier: MessagePage) => void,
  gaps: Gaps,
): [Jump, () => void] {
  const wanted = usePendingJump(({ target }) => (target?.session === session ? target : null));
  const [outcome, setOutcome] = useState(NONE);

  const find = useEffectEvent(async (target: JumpTarget): Promise<Jump> => {
    const isLoaded = shown.messages.some(({ id }) => id === target.message);
    const hasSwitched = !isLoaded && (await chat.showVersion(session, target.message));
    const page = (hasSwitched ? (await refresh())?.page : undefined) ?? shown;
    const [first] = page.messages;
    const isAbove = first && page.has_earlier && target.message < first.id;
    const earlier = isAbove ? await chat.backTo(session, first.id, target.message) : undefined;
    const { messages } = earlier ?? page;
    const at = messages.findIndex(({ id }) => id === target.message);
    if (at < 0) return { state: "gone" };
    if (earlier) {
      // They are still needed, to tell which checklist and which rollback is the latest.
      const between = messages.slice(at + DRAWN_AROUND);
      if (between.length > DRAWN_AROUND) gaps.leaveOut(between);
      prepend(earlier);
    }
    gaps.draw(messages.slice(Math.max(0, at - DRAWN_AROUND), at + DRAWN_AROUND));
    return { state: "found", target };
  });

  useEffect(() => {
    if (!wanted) return;
    void find(wanted)
      .catch((thrown: unknown): Jump => ({ state: "failed", failure: toFailure(thrown) }))
      .then((jump) => {
        if (usePendingJump.getState().target !== wanted) return;
        setOutcome(jump);
        usePendingJump.setState({ target: null });
      });
  }, [wanted]);

  const forget = useCallback(() => setOutcome(NONE), []);
  return [wanted && !wanted.arrow ? { state: "finding" } : outcome, forget];
}
