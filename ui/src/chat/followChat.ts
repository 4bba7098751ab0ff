import { create } from "zustand";

import { chat } from "../engine/commands";
import { listen } from "../engine/events";
import { toFailure } from "../engine/failure";
import type { ChatView, Event, LiveTurn, MessagePage, SessionId } from "../engine/protocol";
import type { Loaded } from "../engine/useQuery";
import { createPacer } from "./pacing";
import { applyEvent, mergePages } from "./view";

export interface ChatFollower {
  reopen: () => void;
  /** Reopens, and resolves with a view that is no older than this call. */
  refresh: () => Promise<ChatView | null>;
  prepend: (earlier: MessagePage) => void;
  stop: () => void;
}

/** The open chat's turn with its latest text, so that text draws only the reply again. */
export const useStreamedTurn = create<{ turn: LiveTurn | null }>(() => ({ turn: null }));

/** Applies a chat's events to its snapshot, and calls `show` with each view to draw. */
export function followChat(id: SessionId, show: (loaded: Loaded<ChatView>) => void): ChatFollower {
  let view: ChatView | null = null;
  let request: "none" | "out" | "outdated" | "unwanted" = "none";
  /** Events that arrived while a snapshot was loading. It may or may not include them. */
  let bufferedEvents: Extract<Event, { kind: "chat" }>[] = [];

  const waiting: ((view: ChatView | null) => void)[] = [];

  const publish = (): void => {
    pacer.cancel();
    useStreamedTurn.setState({ turn: null });
    if (view) show({ state: "ready", value: view });
  };

  const pacer = createPacer(() => useStreamedTurn.setState({ turn: view?.turn ?? null }));

  const settle = (finish: () => void): void => {
    if (request === "unwanted") return;
    const outdated = request === "outdated";
    request = "none";
    finish();
    bufferedEvents = [];
    if (outdated) reopen();
    else for (const resolve of waiting.splice(0)) resolve(view);
  };

  const reopen = (): void => {
    if (request === "out") request = "outdated";
    if (request !== "none") return;
    request = "out";
    chat.open(id).then(
      (fresh) =>
        settle(() => {
          const start = view ? { ...fresh, page: mergePages(view.page, fresh.page) } : fresh;
          view = bufferedEvents.reduce(
            (last, { seq, event }) => applyEvent(last, seq, event),
            start,
          );
          publish();
        }),
      (thrown: unknown) =>
        settle(() => {
          view = null;
          show({ state: "failed", failure: toFailure(thrown) });
        }),
    );
  };

  const stopListening = listen((event) => {
    if (event.kind === "settings_changed") reopen();
    // Another process may have written to it or taken messages back, but not during our own turn.
    if (event.kind === "chats_changed" && !view?.turn) reopen();
    if (event.kind !== "chat" || event.session !== id) return;
    if (request !== "none") bufferedEvents.push(event);
    view &&= applyEvent(view, event.seq, event.event);
    const { kind } = event.event;
    // A hidden window gets no frames, so only streamed text waits for one.
    if (kind === "text" || kind === "reasoning") pacer.request();
    else publish();
    // The usage, the context size and the folder's state come with a snapshot only.
    if (kind === "ended" || kind === "changed") reopen();
  });
  reopen();

  return {
    reopen,
    refresh: () =>
      new Promise((resolve) => {
        waiting.push(resolve);
        reopen();
      }),
    prepend: ({ messages, has_earlier }) => {
      if (!view) return;
      const shown = view.page.messages;
      const earlier = messages.filter((saved) => saved.id < (shown[0]?.id ?? Infinity));
      view = { ...view, page: { messages: [...earlier, ...shown], has_earlier } };
      publish();
    },
    stop: () => {
      request = "unwanted";
      view = null;
      stopListening();
      pacer.stop();
    },
  };
}
