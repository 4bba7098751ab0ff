import { create } from "zustand";

import type { Ending, Event, Problem, SessionId } from "../engine/protocol";

/** The notices and the ending of a chat's latest turn, which are not in any snapshot. */
interface TurnNotices {
  notices: Problem[];
  ending: Ending | null;
}

const NONE: TurnNotices = { notices: [], ending: null };

const useStore = create<Partial<Record<SessionId, TurnNotices>>>(() => ({}));

export const useNotices = (id: SessionId): TurnNotices => useStore((all) => all[id] ?? NONE);

/** The chats whose turn has done nothing since it began to compress. */
const compressing = new Set<SessionId>();

export function keepNotices(event: Event): void {
  if (event.kind !== "chat") return;
  const { session, event: happened } = event;
  const last = useStore.getState()[session] ?? NONE;
  const current = last.ending ? NONE : last;
  const keep = (next: TurnNotices): void => useStore.setState({ [session]: next });
  if (happened.kind === "ended") {
    const { ending } = happened;
    // A failed `/compress` saves no reply and changes nothing, so it is shown as a notice.
    const isAside =
      ending.kind === "failed" &&
      (compressing.has(session) || ending.problem.code === "nothing_to_compress");
    if (!isAside) keep({ ...current, ending });
    else keep({ notices: [...current.notices, ending.problem], ending: { kind: "complete" } });
  }
  if (happened.kind === "phase" && happened.phase.kind === "compressing") compressing.add(session);
  else if (["phase", "saved", "ended"].includes(happened.kind)) compressing.delete(session);
  if (happened.kind === "phase" && last.ending) keep(NONE);
  if (happened.kind === "notice") {
    const said = JSON.stringify(happened.problem);
    const others = current.notices.filter((notice) => JSON.stringify(notice) !== said);
    keep({ notices: [...others, happened.problem], ending: null });
  }
}

export function dismissNotice(id: SessionId, notice: Problem): void {
  const last = useStore.getState()[id] ?? NONE;
  useStore.setState({ [id]: { ...last, notices: last.notices.filter((kept) => kept !== notice) } });
}

export function forgetSignInNotices(server: string): void {
  for (const [id, turn] of Object.entries(useStore.getState())) {
    for (const notice of turn?.notices ?? []) {
      if (notice.code === "sign_in_needed" && notice.name === server) dismissNotice(id, notice);
    }
  }
}
