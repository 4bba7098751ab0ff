import { Inbox, MessageSquare, X } from "lucide-react";
import { type ReactNode, useEffect, useEffectEvent, useState } from "react";

import { Button, GoToButton, IconButton } from "../components/Button";
import { Await, Empty, Page } from "../components/Page";
import { inbox } from "../engine/commands";
import type { Run } from "../engine/protocol";
import { useQuery } from "../engine/useQuery";
import { useText } from "../i18n/text";
import { Markdown } from "../markdown/Markdown";
import { runWithToast } from "../problems/report";
import { navigate } from "../shell/route";
import { RunAgainButton, RunBadges, RunProblems } from "./RunStatus";
import { useFormatTime } from "./timeZone";

const PAGE_SIZE = 20;

export function InboxScreen(): ReactNode {
  const { automations: words } = useText();
  const [count, setCount] = useState(PAGE_SIZE);
  const query = useQuery(inbox.list, [count + 1], "automations_changed");
  const unread = query.value?.slice(0, count).filter((run) => run.is_unread) ?? [];
  // The marks stay while the user reads, and go when the user leaves.
  const markShown = useEffectEvent(() =>
    unread.forEach(({ id }) => runWithToast(inbox.markRead(id))),
  );
  useEffect(() => () => markShown(), []);

  const markAll = query.value?.some((run) => run.is_unread) && (
    <Button small onClick={() => runWithToast(inbox.markRead())}>
      {words.inbox.markAllRead}
    </Button>
  );
  const empty = (
    <Empty icon={Inbox} title={words.inbox.none} body={words.inbox.noneBody}>
      <GoToButton to={{ screen: "automations" }} label={words.title} />
    </Empty>
  );
  return (
    <Page title={words.inbox.title} after={markAll}>
      <Await query={query} empty={empty}>
        {(runs) => (
          <div className="stack automations inbox">
            {runs.slice(0, count).map((run) => (
              <InboxItem key={run.id} run={run} />
            ))}
            {runs.length > count && (
              <div>
                <Button small onClick={() => setCount(count + PAGE_SIZE)}>
                  {words.earlier}
                </Button>
              </div>
            )}
          </div>
        )}
      </Await>
    </Page>
  );
}

function InboxItem({ run }: { run: Run }): ReactNode {
  const { automations: words } = useText();
  const formatTime = useFormatTime();
  const { id, title, state, session, reply } = run;
  return (
    <article className="card padded stack" aria-label={title}>
      <div className="row">
        {run.is_unread && <span className="unread" role="img" aria-label={words.inbox.unread} />}
        <h2 className="truncate">{title}</h2>
        {(state.kind !== "done" || run.undelivered) && <RunBadges run={run} />}
        <span className="grow" />
        <span className="hint numeric fixed">{formatTime(run.ended_at ?? run.queued_at)}</span>
        <IconButton
          small
          icon={X}
          label={words.inbox.remove(title)}
          onClick={() => runWithToast(inbox.remove(id))}
        />
      </div>
      {reply && <Markdown source={reply} />}
      <RunProblems run={run} />
      <div className="row actions">
        <RunAgainButton run={run} />
        {session && (
          <Button small icon={MessageSquare} onClick={() => navigate({ screen: "chat", session })}>
            {words.openChat}
          </Button>
        )}
      </div>
    </article>
  );
}
