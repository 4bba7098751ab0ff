import { useEffect, useState } from "react";

import { listen } from "./events";
import { type Failure, toFailure } from "./failure";
import type { Event } from "./protocol";

export type Loaded<T> =
  { state: "loading" } | { state: "failed"; failure: Failure } | { state: "ready"; value: T };

export type Query<T> = Loaded<T> & { reload: () => void };

/**
 * Runs `load`, and runs it again after each event that `staleOn` names or accepts. Events that
 * arrive during a request cause only one more request. Both functions must keep their identity;
 * when one changes, the old value stays until the new one arrives. `known` is shown until the first
 * result.
 */
export function useQuery<T>(
  load: () => Promise<T>,
  staleOn?: Event["kind"] | ((event: Event) => boolean),
  known?: T,
): Query<T> {
  const [loaded, setLoaded] = useState<Loaded<T>>(
    known === undefined ? { state: "loading" } : { state: "ready", value: known },
  );
  const [round, setRound] = useState(0);

  useEffect(() => {
    let request: "none" | "out" | "outdated" | "unwanted" = "none";
    const settle = (next: Loaded<T>): void => {
      if (request === "unwanted") return;
      const outdated = request === "outdated";
      request = "none";
      setLoaded(next);
      if (outdated) ask();
    };
    const ask = (): void => {
      if (request !== "none") {
        request = "outdated";
        return;
      }
      request = "out";
      load().then(
        (value) => settle({ state: "ready", value }),
        (thrown: unknown) => settle({ state: "failed", failure: toFailure(thrown) }),
      );
    };
    const stop = listen((event) => {
      if (typeof staleOn === "function" ? staleOn(event) : event.kind === staleOn) ask();
    });
    ask();
    return () => {
      request = "unwanted";
      stop();
    };
  }, [load, staleOn, round]);

  const reload = (): void => {
    setLoaded({ state: "loading" });
    setRound((last) => last + 1);
  };
  return { ...loaded, reload };
}
