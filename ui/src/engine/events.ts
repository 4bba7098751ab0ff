import { Channel } from "@tauri-apps/api/core";

import { app } from "./commands";
import type { Event } from "./protocol";

type Listener = (event: Event) => void;

const listeners = new Set<Listener>();

/** Returns the function that stops listening. */
export function listen(listener: Listener): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

let connection: Promise<void> | undefined;

/** Subscribes to the engine, once. Call it before any query, so that no change is missed. */
export function connect(): Promise<void> {
  connection ??= app.subscribe(
    new Channel<Event>((event) => {
      for (const listener of [...listeners]) listener(event);
    }),
  );
  return connection;
}
