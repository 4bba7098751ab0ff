import { useEffect, useEffectEvent, useState } from "react";
import { shallow } from "zustand/shallow";

import { listen } from "./events";
import { type Failure, toFailure } from "./failure";
import type { Event } from "./protocol";

export type Loaded<T> =
  | { state: "loading"; value?: undefined }
  | { state: "failed"; value?: undefined; failure: Failure }
  | { state: "ready"; value: T };

export type Query<T> = Loaded<T> & { reload: () => void };

/** The kinds of event that outdate a result, or a test for such an event. */
type StaleOn = Event["kind"] | Event["kind"][] | ((event: Event) => boolean);

let hold: Promise<void> | undefined;

/** No query is sent until then, so that drawing the answers does not hold up the first screen. */
export function holdQueries(until: Promise<void>): void {
  hold = until.then(() => (hold = undefined));
}

/**
 * Calls `load` with `args`, and again when either changes or an event makes the result stale. The
 * old value stays until the new one arrives, and events during a request cause only one more.
 * Each argument must keep its identity. `known` is shown until the first result.
 */
export function useQuery<Args extends unknown[], T>(
  load: (...args: Args) => Promise<T>,
  args: NoInfer<Args>,
  staleOn: StaleOn = [],
  known?: T,
): Query<T> {
  const [loaded, setLoaded] = useState<Loaded<T>>(
    known === undefined ? { state: "loading" } : { state: "ready", value: known },
  );
  const [round, setRound] = useState(0);
  const [stableArgs, setStableArgs] = useState(args);
  if (!shallow(args, stableArgs)) setStableArgs(args);
  const isStale = useEffectEvent((event: Event) =>
    typeof staleOn === "function" ? staleOn(event) : [staleOn].flat().includes(event.kind),
  );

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
      const send = (): Promise<T> => load(...stableArgs);
      (hold?.then(send) ?? send()).then(
        (value) => settle({ state: "ready", value }),
        (thrown: unknown) => settle({ state: "failed", failure: toFailure(thrown) }),
      );
    };
    const stop = listen((event) => {
      if (isStale(event)) ask();
    });
    ask();
    return () => {
      request = "unwanted";
      stop();
    };
  }, [load, stableArgs, round]);

  const reload = (): void => {
    setLoaded({ state: "loading" });
    setRound((last) => last + 1);
  };
  return { ...loaded, reload };
}
