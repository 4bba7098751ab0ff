import type {
  Block,
  MessageId,
  Note,
  Reply,
  SavedMessage,
  ToolCall,
  ToolResult,
} from "../engine/protocol";

export interface Call {
  call: ToolCall;
  /** The reply that made it. */
  reply: MessageId;
  result?: ToolResult;
  resultId?: MessageId;
  /** A later call has replaced this call's checklist. */
  isOutdated?: boolean;
  /** The script that made it. */
  script?: Call;
  /** It is a script that has made calls. */
  hasCalls?: boolean;
}

/** A piece of the transcript. */
export type Entry = { id: MessageId; at: number } & (
  | { kind: "said"; blocks: Block[] }
  | { kind: "answered"; reply: Reply }
  | { kind: "note"; note: Note }
  | { kind: "calls"; calls: Call[] }
);

export function joinBlocks(blocks: Block[], type: "text" | "reasoning"): string {
  const parts = blocks.flatMap((block) => (block.type === type ? [block.text] : []));
  return parts.join(type === "text" ? "" : "\n\n");
}

const isSilent = ({ blocks, ending }: Reply): boolean =>
  ending.kind === "complete" &&
  !joinBlocks(blocks, "text").trim() &&
  !joinBlocks(blocks, "reasoning");

/** Pairs each result with its call, and groups calls that have no reply text between them. */
export function entriesOf(messages: SavedMessage[]): Entry[] {
  const entries: Entry[] = [];
  const open = new Map<string, Call>();
  for (const { id, created_at: at, message } of messages) {
    if (message.role === "user") {
      entries.push({ kind: "said", id, at, blocks: message.blocks });
    } else if (message.role === "note") {
      entries.push({ kind: "note", id, at, note: message.note });
    } else if (message.role === "tool" && message.inner) {
      const script = open.get(message.inner.script);
      const group = entries.findLast((entry) => entry.kind === "calls");
      if (!script || !group) continue;
      script.hasCalls = true;
      const { call } = message.inner;
      group.calls.push({ call, reply: script.reply, result: message, resultId: id, script });
    } else if (message.role === "tool") {
      Object.assign(open.get(message.call_id) ?? {}, { result: message, resultId: id });
    } else {
      if (!isSilent(message)) entries.push({ kind: "answered", id, at, reply: message });
      for (const block of message.blocks.filter((block) => block.type === "tool_call")) {
        const call = { call: block, reply: id };
        const last = entries.at(-1);
        open.set(block.id, call);
        if (last?.kind === "calls") last.calls.push(call);
        else entries.push({ kind: "calls", id, at, calls: [call] });
      }
    }
  }
  const checklists = entries
    .flatMap((entry) => (entry.kind === "calls" ? entry.calls : []))
    .filter(({ result }) => result?.view?.kind === "checklist");
  for (const call of checklists.slice(0, -1)) call.isOutdated = true;
  return entries;
}
