import { app } from "./commands";
import type { Problem } from "./protocol";

/** A problem from the engine, or an unexpected error in the page or in the call. */
export type Failure = Problem | { code: "unexpected"; detail: string };

export function toFailure(thrown: unknown): Failure {
  if (thrown instanceof Error) return { code: "unexpected", detail: thrown.message };
  if (typeof thrown === "object" && thrown !== null && "code" in thrown) return thrown as Problem;
  return { code: "unexpected", detail: String(thrown) };
}

/**
 * A `catch` handler for a failure that the user need not see. `action` must be in `PAGE_ACTIONS`
 * (src-tauri). Only the code is logged, since the other fields may hold text from a chat.
 */
export function logFailure(action: string): (thrown: unknown) => undefined {
  // If the log cannot be reached either, there is nowhere left to report to.
  return (thrown) => void app.logFailure(action, toFailure(thrown).code).catch(() => undefined);
}
