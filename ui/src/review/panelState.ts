import { create } from "zustand";

import type { CheckpointId, SessionId, TurnDiff } from "../engine/protocol";

/** One turn's changes, or what `/diff` has found. */
export type ReviewTarget = { turn: CheckpointId } | { diff: TurnDiff };

export type Reviewed = ReviewTarget & { session: SessionId };

export const useReviewPanel = create<{ reviewed: Reviewed | null }>(() => ({ reviewed: null }));

export const openReview = (session: SessionId, what: ReviewTarget): void =>
  useReviewPanel.setState({ reviewed: { session, ...what } });

export const closeReview = (): void => useReviewPanel.setState({ reviewed: null });
