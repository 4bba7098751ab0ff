import { create } from "zustand";

import { forgetSignInNotices } from "../chat/notices";
import { oauth } from "../engine/commands";
import { type Failure, logFailure, toFailure } from "../engine/failure";
import type { SignInLink, TokenStorage } from "../engine/protocol";

export type Step =
  | { state: "preparing" }
  | { state: "waiting"; link: SignInLink }
  | { state: "failed"; failure: Failure }
  | { state: "done"; place: TokenStorage };

/** The one sign-in under way. It outlives the button that started it. */
export const useSignIn = create<{ name: string; step: Step } | null>(() => null);

let latest = 0;
/** Commands run concurrently, so a new sign-in waits until the last one is cancelled. */
let cancelled: Promise<unknown> = Promise.resolve();

export function startSignIn(name: string): void {
  const mine = ++latest;
  const show = (step: Step | null): void => {
    if (mine === latest) useSignIn.setState(step && { name, step }, true);
  };
  const run = async (): Promise<Step | null> => {
    await cancelled;
    const link = await oauth.begin(name);
    if (!link || mine !== latest) return null;
    show({ state: "waiting", link });
    const place = await oauth.finish();
    if (place) forgetSignInNotices(name);
    return place && { state: "done", place };
  };
  show({ state: "preparing" });
  run().then(show, (thrown: unknown) => show({ state: "failed", failure: toFailure(thrown) }));
}

export function closeSignIn(): void {
  latest += 1;
  useSignIn.setState(null, true);
  cancelled = oauth.cancel().catch(logFailure("cancel a sign-in"));
}
