import "./chat.css";

import { ArrowDown } from "lucide-react";
import { type ReactNode, useCallback, useEffect, useMemo, useRef, useState } from "react";

import { Button, IconButton } from "../components/Button";
import { isComposing } from "../components/ime";
import { Note } from "../components/Note";
import { onDemand } from "../components/onDemand";
import { Header, Loading, Page } from "../components/Page";
import { Working } from "../components/Spinner";
import { useFollowEnd } from "../components/useFollowEnd";
import { chat, review } from "../engine/commands";
import { logFailure } from "../engine/failure";
import type { ChatOptions, ChatView, MessagePage, SessionId } from "../engine/protocol";
import type { Loaded } from "../engine/useQuery";
import { useTask } from "../engine/useTask";
import { useText } from "../i18n/text";
import { ProblemNote } from "../problems/ProblemNote";
import { attempt } from "../problems/report";
import { closeReview, useReviewed } from "../review/opening";
import { useRevertOffer } from "../review/useRevertOffer";
import { dismissResult, enterBranch, showResult } from "../slash/result";
import { Composer } from "./Composer";
import { focusComposer } from "./composerFocus";
import { follow, type Follower } from "./follow";
import { useGaps } from "./gaps";
import { GoalBar } from "./GoalBar";
import { useJump } from "./jump";
import { LiveReply } from "./LiveReply";
import { useShowMarked } from "./marks";
import { type Rewinding, RewindingContext } from "./MessageTools";
import { ChatUsage, ContextMeter } from "./Meters";
import { dismissNotice, useNotices } from "./notices";
import { Outcome } from "./Outcome";
import { PlanOffer } from "./PlanOffer";
import { Queue } from "./Queue";
import { Transcript } from "./Transcript";
import { VersionsProvider } from "./Versions";
import { contextUsed, lastStep } from "./view";

const usePanel = onDemand(() => import("../review/ReviewPanel"));

export function ChatScreen({ id }: { id: SessionId }): ReactNode {
  const t = useText();
  const [loaded, setLoaded] = useState<Loaded<ChatView>>({ state: "loading" });
  const follower = useRef<Follower>(null);

  useEffect(() => {
    follower.current = follow(id, setLoaded);
    return follower.current.stop;
  }, [id]);

  const reopen = (): void => follower.current?.reopen();
  switch (loaded.state) {
    case "loading":
      return <Loading />;
    case "failed":
      return (
        <Page title={t.chat.unopened}>
          <ProblemNote problem={loaded.failure} onRetry={reopen} />
        </Page>
      );
    case "ready":
      return (
        <OpenChat
          view={loaded.value}
          onStale={reopen}
          refresh={() => follower.current?.refresh()}
          onEarlier={(page) => follower.current?.prepend(page)}
        />
      );
  }
}

interface Props {
  view: ChatView;
  onStale: () => void;
  refresh: () => Promise<ChatView | null> | undefined;
  onEarlier: (page: MessagePage) => void;
}

function OpenChat({ view, onStale, refresh, onEarlier }: Props): ReactNode {
  const t = useText();
  const { session, page, turn } = view;
  const { id } = session;
  const { notices, ending } = useNotices(id);
  const { attach, following, toEnd, holdPlace, bringUp } = useFollowEnd();
  const earlier = useTask();
  const running = turn !== null;
  const gaps = useGaps();
  const [jump, forgetJump] = useJump(id, page, refresh, onEarlier, gaps);
  const arrived = jump.state === "found" ? jump.target : undefined;
  const marked = arrived?.arrow ? undefined : arrived;
  useShowMarked(marked, bringUp);

  const reviewed = useReviewed(({ reviewed }) => (reviewed?.session === id ? reviewed : null));
  const panel = usePanel(reviewed !== null);
  useEffect(() => closeReview, []);
  const [revertOffer, offerRevert] = useRevertOffer();

  const goOn = useCallback(() => {
    forgetJump();
    toEnd();
  }, [forgetJump, toEnd]);
  const rewinding = useMemo(
    (): Rewinding => ({
      session: id,
      running,
      branch: (message) => chat.branch(id, message).then(enterBranch),
      resend: async (message, { text, model }) => {
        // Checkpoints that cannot be read must not stand in the way of a retry.
        const files =
          (await review.changedSince(id, message).catch(logFailure("read the checkpoints"))) ?? [];
        const choice = files.length > 0 ? await offerRevert(files) : "keep";
        if (choice === "cancel") return;
        dismissResult();
        // The rollback's own note goes with the version that is replaced.
        if (choice === "revert")
          showResult(id, { kind: "rolled_back", rollback: await review.revertSince(id, message) });
        await chat.resend(id, message, text, model);
        goOn();
        focusComposer();
      },
    }),
    [id, running, goOn, offerRevert],
  );

  useEffect(() => {
    if (!running) return;
    const onKeyDown = (event: KeyboardEvent): void => {
      // A popup that Esc closes has claimed the key by now.
      if (event.key !== "Escape" || event.defaultPrevented || isComposing(event)) return;
      if (!event.repeat) attempt(chat.stop(id));
    };
    window.addEventListener("keydown", onKeyDown);
    return () => window.removeEventListener("keydown", onKeyDown);
  }, [id, running]);

  const stop = (): void => attempt(chat.stop(id));
  const setOptions = (options: ChatOptions): Promise<void> =>
    chat.setOptions(id, options).then(onStale);
  const loadEarlier = async (): Promise<void> => {
    const [first] = page.messages;
    if (!first) return;
    const found = await chat.earlier(id, first.id);
    holdPlace();
    onEarlier(found);
  };

  return (
    <>
      <Header title={session.title || t.sessions.untitled} after={<ChatUsage session={id} />} />
      <div
        className="page transcript"
        ref={attach}
        role="log"
        aria-label={t.chat.transcript}
        tabIndex={0}
      >
        <div className="column">
          {page.has_earlier && (
            <div className="earlier">
              <Button
                small
                busy={earlier.state === "running"}
                onClick={() => earlier.run(loadEarlier)}
              >
                {t.chat.earlier}
              </Button>
            </div>
          )}
          {earlier.state === "failed" && <ProblemNote problem={earlier.failure} />}
          <RewindingContext value={rewinding}>
            <VersionsProvider session={id} arrived={arrived}>
              <Transcript
                messages={page.messages}
                gaps={gaps}
                holdPlace={holdPlace}
                marked={marked}
                running={turn?.running}
                asks={turn?.asks}
              />
            </VersionsProvider>
          </RewindingContext>
          {turn ? (
            <LiveReply turn={turn} messages={page.messages} onStop={stop} />
          ) : (
            <Outcome
              last={lastStep(page.messages)?.message}
              seen={ending}
              onResume={() => attempt(chat.resume(id).finally(onStale))}
            />
          )}
          <PlanOffer
            view={view}
            onSend={() => {
              goOn();
              focusComposer();
            }}
          />
          {notices.map((notice) => (
            <ProblemNote
              key={JSON.stringify(notice)}
              problem={notice}
              tone={notice.code === "nothing_to_compress" ? "info" : "warning"}
              onDismiss={() => dismissNotice(id, notice)}
            />
          ))}
        </div>
      </div>
      <div className="dock">
        {!following && (
          <div className="to-end">
            <IconButton look="plain" icon={ArrowDown} label={t.chat.toEnd} onClick={toEnd} />
          </div>
        )}
        <Composer
          session={id}
          savedDraft={view.draft}
          options={session.options}
          folderMissing={view.folder_missing}
          meter={<ContextMeter used={contextUsed(page.messages)} size={view.context_length} />}
          onOptions={setOptions}
          onSend={goOn}
          onStop={running ? stop : undefined}
        >
          {jump.state === "finding" && (
            <div className="late">
              <Working label={t.messages.finding} />
            </div>
          )}
          {jump.state === "gone" && (
            <Note tone="info" title={t.messages.gone} onDismiss={forgetJump} />
          )}
          {jump.state === "failed" && <ProblemNote problem={jump.failure} onDismiss={forgetJump} />}
          {session.goal && <GoalBar session={id} goal={session.goal} />}
          {turn && <Queue id={id} queued={turn.queued} />}
        </Composer>
      </div>
      {revertOffer}
      {reviewed && panel && <panel.ReviewPanel reviewed={reviewed} running={running} />}
    </>
  );
}
