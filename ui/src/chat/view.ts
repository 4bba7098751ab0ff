import type { ChatEvent, ChatView, LiveTurn, MessagePage, SavedMessage } from "../engine/protocol";

const NEW_TURN: LiveTurn = {
  phase: { kind: "starting" },
  text: "",
  reasoning: "",
  running: [],
  asks: [],
  queued: [],
};

/**
 * Applies event number `seq`, unless the view includes it already. Keep it in step with
 * `LiveTurn::apply`, which does the same in the engine.
 */
export function applyEvent(view: ChatView, seq: number, event: ChatEvent): ChatView {
  if (seq <= view.seq) return view;
  const turn = view.turn ?? NEW_TURN;
  const withTurn = (change: Partial<LiveTurn>): ChatView => ({
    ...view,
    seq,
    turn: view.turn || event.kind === "phase" ? { ...turn, ...change } : null,
  });
  switch (event.kind) {
    case "phase":
      return withTurn({ phase: event.phase });
    case "text":
      return withTurn({ text: turn.text + event.text });
    case "reasoning":
      return withTurn({ reasoning: turn.reasoning + event.text });
    case "saved":
      return { ...withTurn(afterSave(turn, event.saved)), page: append(view.page, event.saved) };
    case "call_started":
      return withTurn({ running: [...turn.running, event.call] });
    case "call_changed":
      return withTurn({
        running: turn.running.map((call) =>
          call.call_id === event.call.call_id ? event.call : call,
        ),
      });
    case "asked":
      return withTurn({ asks: [...turn.asks, event.ask] });
    case "ask_closed":
      return withTurn({ asks: turn.asks.filter((ask) => ask.id !== event.id) });
    case "queued":
      return withTurn({ queued: event.queued });
    case "notice":
    case "changed":
      return { ...view, seq };
    case "ended":
      return { ...view, seq, turn: null };
  }
}

function afterSave(turn: LiveTurn, { message }: SavedMessage): Partial<LiveTurn> {
  switch (message.role) {
    case "user":
    case "note":
      return {};
    case "assistant":
      return { text: "", reasoning: "" };
    case "tool":
      return { running: turn.running.filter((call) => call.call_id !== message.call_id) };
  }
}

// A message is on disk before its event is sent, so a snapshot may hold it already.
function append(page: MessagePage, saved: SavedMessage): MessagePage {
  if (page.messages.some(({ id }) => id === saved.id)) return page;
  return { ...page, messages: [...page.messages, saved] };
}

/** Merges a reloaded page with the one on screen. The first message stays, so nothing moves. */
export function mergePages(shown: MessagePage, newest: MessagePage): MessagePage {
  // A saved message never changes, and reusing its object avoids drawing it again.
  const known = new Map(shown.messages.map((saved) => [saved.id, saved]));
  const kept = newest.messages.map((saved) => known.get(saved.id) ?? saved);
  const overlapStart = shown.messages.findIndex(({ id }) => id === kept[0]?.id);
  // If the newest page is the whole chat, any messages shown above it were undone.
  if (overlapStart >= 0 && !newest.has_earlier) return { ...newest, messages: kept };
  if (overlapStart >= 0)
    return { ...shown, messages: [...shown.messages.slice(0, overlapStart), ...kept] };
  // After an undo, the newest page reaches further back than it did.
  const top = kept.findIndex(({ id }) => id === shown.messages[0]?.id);
  return top < 0 ? newest : { messages: kept.slice(top), has_earlier: true };
}

/** How much of the context the last request and its reply took; 0 if a summary has come since. */
export function contextUsed(messages: SavedMessage[]): number {
  const sizeOf = ({ message }: SavedMessage): number =>
    message.role === "assistant" ? message.usage.input_tokens + message.usage.output_tokens : 0;
  const isSummary = ({ message }: SavedMessage): boolean =>
    message.role === "note" && message.note.kind === "summary";
  const last = messages.findLast((saved) => sizeOf(saved) > 0 || isSummary(saved));
  return last ? sizeOf(last) : 0;
}

/** The last message of the conversation itself, ignoring summaries and reports. */
export function lastConversationMessage(messages: SavedMessage[]): SavedMessage | undefined {
  return messages.findLast(
    ({ message }) => message.role !== "note" || message.note.kind === "goal_check",
  );
}
