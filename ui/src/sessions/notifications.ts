import { useEffect } from "react";

import { sessionStore } from "../components/sessionStore";
import { app, chat } from "../engine/commands";
import { listen } from "../engine/events";
import { logFailure } from "../engine/failure";
import type { ChatEvent, SessionId } from "../engine/protocol";
import { type Text, useText } from "../i18n/text";
import { chatInView, currentRoute, useRoute } from "../shell/route";

/** A chat whose turn runs, or has just ended, is among the newest. */
const RECENT_CHATS = 200;

type Finish = "finished" | "failed";

/** How chats ended while out of sight, until they are opened. */
const useStore = sessionStore<Partial<Record<SessionId, Finish>>>("unseen", {});

export const useUnseen = (id: SessionId): Finish | undefined => useStore((all) => all[id]);

function newsOf(event: ChatEvent): Finish | "asking" | null {
  if (event.kind === "asked") return "asking";
  if (event.kind !== "ended" || event.ending.kind === "stopped") return null;
  if (event.ending.kind !== "failed") return "finished";
  return event.ending.problem.code === "nothing_to_compress" ? null : "failed";
}

/** A notification may show on a locked screen, so it names the chat and nothing in it. */
async function notifyUser(t: Text, session: SessionId, news: Finish | "asking"): Promise<void> {
  const inView = (): boolean => chatInView(currentRoute()) === session;
  if (inView() && document.hasFocus()) return;
  if (!inView() && news !== "asking") useStore.setState({ [session]: news });
  // The inspector sends the same events, but is not in the list of chats.
  const row = (await chat.list({ title: "", folder: null }, RECENT_CHATS)).find(
    ({ id }) => id === session,
  );
  if (!row || (inView() && document.hasFocus())) return;
  const title = news === "asking" ? t.sessions.asking : t.attention[news];
  await app.notify(title, row.title || t.sessions.untitled);
}

/** Marks and announces the chats that ask or finish while the user looks elsewhere. */
export function useChatNotifications(): void {
  const t = useText();
  const open = chatInView(useRoute());

  useEffect(() => {
    if (open !== null) useStore.setState({ [open]: undefined });
  }, [open]);

  useEffect(
    () =>
      listen((event) => {
        if (event.kind !== "chat") return;
        const news = newsOf(event.event);
        // On a desktop with no notifications, the sidebar still has its mark.
        if (news) notifyUser(t, event.session, news).catch(logFailure("send a notification"));
      }),
    [t],
  );
}
