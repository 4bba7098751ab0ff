import { create } from "zustand";

import { type Failure, toFailure } from "../engine/failure";

/** The latest failure that no component shows itself. */
export const useToastFailure = create<{ failure: Failure | null }>(() => ({ failure: null }));

/** Lets `work` run, and shows a toast if it fails. */
export function runWithToast(work: Promise<unknown>): void {
  work.catch((thrown: unknown) => useToastFailure.setState({ failure: toFailure(thrown) }));
}
