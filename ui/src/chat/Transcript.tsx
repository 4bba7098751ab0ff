import { memo, type ReactNode } from "react";

import type { Ask, RunningCall, SavedMessage } from "../engine/protocol";
import { occurrences } from "../search/occurrences";
import { AssistantMessage } from "./AssistantMessage";
import { Calls } from "./Calls";
import { type Call, entriesOf, type Entry, joinBlocks } from "./entries";
import { Gap } from "./Gap";
import { type Gaps, withGaps } from "./gaps";
import type { JumpTarget } from "./jump";
import { NoteEntry } from "./Notes";
import { UserMessage } from "./UserMessage";
import { lastConversationMessage } from "./view";

interface Props {
  messages: SavedMessage[];
  gaps: Gaps;
  /** Keeps the scroll position while a gap above it is filled. */
  keepScrollPosition: () => void;
  marked?: JumpTarget;
  /** Both are missing while no turn runs. */
  running?: RunningCall[];
  asks?: Ask[];
}

/** The saved messages. Streamed text is not among its props, so it does not draw them again. */
export const Transcript = memo(function Transcript(props: Props): ReactNode {
  const { messages, gaps, keepScrollPosition, marked, running, asks } = props;
  const entries = entriesOf(messages);
  const latest = running ? undefined : lastConversationMessage(messages)?.id;
  const lastRollback = entries.findLast(
    (entry) => entry.kind === "note" && entry.note.kind === "rollback",
  );
  const markedCall = marked && callAt(entries, marked);

  const isLeftOut = (entry: Entry): boolean =>
    gaps.leftOut.has(entry.id) &&
    !(entry.kind === "calls" && markedCall && entry.calls.includes(markedCall));

  return withGaps(entries, isLeftOut).map((entry) => {
    if (entry.kind === "gap") {
      const { number, entries } = entry;
      return (
        <Gap
          key={`gap ${number}`}
          entries={entries}
          onDraw={gaps.draw}
          keepScrollPosition={keepScrollPosition}
        />
      );
    }
    const { id, at } = entry;
    const isMarked = id === marked?.message && !markedCall;
    const place = { id, at, marked: isMarked };
    switch (entry.kind) {
      case "said":
        return <UserMessage key={id} {...place} blocks={entry.blocks} />;
      case "answered":
        return <AssistantMessage key={id} {...place} reply={entry.reply} latest={id === latest} />;
      case "note":
        return (
          <NoteEntry
            key={id}
            note={entry.note}
            marked={isMarked}
            isLastRollback={entry === lastRollback}
          />
        );
      case "calls":
        return (
          <Calls
            key={`calls ${id}`}
            calls={entry.calls}
            marked={markedCall}
            running={running}
            asks={asks}
          />
        );
    }
  });
});

/** The call that a jump points at, unless the words were found in its reply's own text. */
function callAt(entries: Entry[], { message, words }: JumpTarget): Call | undefined {
  const holds = (text: string): boolean => occurrences(text, words).length > 0;
  const calls = entries
    .flatMap((entry) => (entry.kind === "calls" ? entry.calls : []))
    .filter(({ reply, resultId }) => reply === message || resultId === message);
  const holding = calls.find(({ call }) => holds(`${call.name} ${call.arguments}`));
  const replyEntry = entries.find((entry) => entry.kind === "answered" && entry.id === message);
  if (replyEntry?.kind !== "answered") return holding ?? calls[0];
  return holds(joinBlocks(replyEntry.reply.blocks, "text")) ? undefined : holding;
}
