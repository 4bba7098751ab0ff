import { useMemo, useState } from "react";

import type { MessageId } from "../engine/protocol";
import type { Entry } from "./entries";

export type MessageRefs = { id: MessageId }[];

/** Messages that are loaded but not drawn, since thousands would take seconds. */
export interface Gaps {
  leftOut: ReadonlySet<MessageId>;
  leaveOut: (messages: MessageRefs) => void;
  draw: (messages: MessageRefs) => void;
}

export function useGaps(): Gaps {
  const [leftOut, setLeftOut] = useState<ReadonlySet<MessageId>>(new Set());
  return useMemo(
    () => ({
      leftOut,
      leaveOut: (messages) =>
        setLeftOut((ids) => new Set([...ids, ...messages.map(({ id }) => id)])),
      draw: (messages) =>
        setLeftOut((ids) => {
          const rest = new Set(ids);
          for (const { id } of messages) rest.delete(id);
          return rest;
        }),
    }),
    [leftOut],
  );
}

type Piece = Entry | { kind: "gap"; number: number; entries: Entry[] };

/** Each run of entries that are left out becomes one gap. */
export function withGaps(entries: Entry[], isLeftOut: (entry: Entry) => boolean): Piece[] {
  const pieces: Piece[] = [];
  let number = 0;
  for (const entry of entries) {
    const last = pieces.at(-1);
    if (!isLeftOut(entry)) pieces.push(entry);
    else if (last?.kind === "gap") last.entries.push(entry);
    else pieces.push({ kind: "gap", number: number++, entries: [entry] });
  }
  return pieces;
}
