import { create } from "zustand";

import type { Failure } from "../engine/failure";
import type { UpdateOffer } from "../engine/protocol";

export type Step =
  | { name: "idle" | "checking" | "newest" | "offered" | "downloaded" | "installing" }
  /** It is downloaded, and to install it would stop a turn. */
  | { name: "interrupting" }
  | { name: "downloading"; percent: number }
  | { name: "failed"; failure: Failure };

interface UpdateState {
  /** Whether this build has a release address. */
  areOffered: boolean;
  offer: UpdateOffer | null;
  step: Step;
  isOpen: boolean;
}

export const useUpdate = create<UpdateState>(() => ({
  areOffered: false,
  offer: null,
  step: { name: "idle" },
  isOpen: false,
}));

export const openUpdate = (): void => useUpdate.setState({ isOpen: true });
