import { create } from "zustand";

import type { CheckpointId, SessionId, TurnDiff } from "../engine/protocol";

/** One turn's changes, or what `/diff` has found. */
export type Reviewed = { turn: CheckpointId } | { diff: TurnDiff };

export const useReviewed = create<{ reviewed: (Reviewed & { session: SessionId }) | null }>(() => ({
  reviewed: null,
}));

export const openReview = (session: SessionId, what: Reviewed): void =>
  useReviewed.setState({ reviewed: { session, ...what } });

export const closeReview = (): void => useReviewed.setState({ reviewed: null });
