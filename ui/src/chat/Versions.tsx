import { ChevronLeft, ChevronRight } from "lucide-react";
import { createContext, type ReactNode, use, useEffect, useMemo, useRef } from "react";

import { Button } from "../components/Button";
import { chat } from "../engine/commands";
import type { Event, MessageId, SessionId } from "../engine/protocol";
import { useQuery } from "../engine/useQuery";
import { useText } from "../i18n/text";
import { type Arrow, type JumpTarget, jumpTo } from "./jump";
import { useChatActions } from "./MessageActions";

interface VersionsState {
  session: SessionId;
  /** Maps each version of a message to the list of all its versions. */
  siblings: Map<MessageId, MessageId[]>;
  /** The target of the last jump. */
  jumpTarget?: JumpTarget;
}

const VersionsContext = createContext<VersionsState | null>(null);

export function VersionsProvider(
  props: Omit<VersionsState, "siblings"> & { children: ReactNode },
): ReactNode {
  const { session, jumpTarget, children } = props;
  const isStale = (event: Event): boolean =>
    event.kind === "chats_changed" ||
    (event.kind === "chat" && event.session === session && event.event.kind === "changed");
  const versions = useQuery(chat.versions, [session], isStale).value;
  const known = useMemo(() => {
    const pairs = versions?.flatMap(({ all }) => all.map((id) => [id, all] as const));
    return { session, jumpTarget, siblings: new Map(pairs) };
  }, [session, jumpTarget, versions]);
  return <VersionsContext value={known}>{children}</VersionsContext>;
}

/** The "1/2" of a message that was sent more than once. */
export function VersionArrows({ id }: { id: MessageId }): ReactNode {
  const known = use(VersionsContext);
  const all = known?.siblings.get(id);
  return known && all && <Arrows {...known} id={id} all={all} />;
}

function Arrows({
  session,
  jumpTarget,
  id,
  all,
}: VersionsState & { id: MessageId; all: MessageId[] }): ReactNode {
  const t = useText();
  const { running } = useChatActions();
  const group = useRef<HTMLDivElement>(null);
  const at = all.indexOf(id);

  // Each version is another message, so the focus has to be carried over to its arrows.
  useEffect(() => {
    if (jumpTarget?.message !== id || !jumpTarget.arrow) return;
    group.current?.querySelector<HTMLElement>(`[name=${jumpTarget.arrow}]`)?.focus();
  }, [jumpTarget, id]);

  const button = (arrow: Arrow, message: MessageId | undefined): ReactNode => (
    <Button
      look="quiet"
      small
      name={arrow}
      icon={arrow === "previous" ? ChevronLeft : ChevronRight}
      aria-label={t.messages[arrow]}
      aria-disabled={running || message === undefined || undefined}
      data-square
      onClick={() => {
        if (!running && message !== undefined) jumpTo({ session, message, words: [], arrow });
      }}
    />
  );
  return (
    <div
      ref={group}
      className="row versions numeric"
      role="group"
      aria-label={t.messages.version(at + 1, all.length)}
      data-holds-place
    >
      {button("previous", all[at - 1])}
      {at + 1}/{all.length}
      {button("next", all[at + 1])}
    </div>
  );
}
