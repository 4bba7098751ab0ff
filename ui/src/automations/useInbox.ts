import { useEffect, useRef } from "react";

import { app, inbox } from "../engine/commands";
import { logFailure } from "../engine/failure";
import type { InboxSummary } from "../engine/protocol";
import { useQuery } from "../engine/useQuery";
import { useText } from "../i18n/text";
import { currentRoute } from "../shell/route";

/** The state of the inbox. It announces each run that arrives there while the user looks elsewhere. */
export function useInbox(): InboxSummary | undefined {
  const { automations: words } = useText();
  const summary = useQuery(inbox.summary, [], "automations_changed").value;
  const previous = useRef<InboxSummary>(undefined);

  useEffect(() => {
    const before = previous.current;
    previous.current = summary;
    if (!before || !summary?.newest || summary.unread <= before.unread) return;
    if (currentRoute().screen === "inbox" && document.hasFocus()) return;
    // A notification may show on a locked screen, so it names the run and nothing in it.
    const { title, state, undelivered } = summary.newest;
    const news = undelivered ? words.undelivered : words.states[state.kind];
    app.notify(news, title).catch(logFailure("send a notification"));
  }, [summary, words]);

  return summary;
}
