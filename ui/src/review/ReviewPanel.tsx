import { History, Undo2 } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import { flushSync } from "react-dom";

import { Button } from "../components/Button";
import { Dialog } from "../components/Dialog";
import { Await, Empty } from "../components/Page";
import { review } from "../engine/commands";
import type { ChangedFile, CheckpointId, Event, Rollback, SessionId } from "../engine/protocol";
import { useQuery } from "../engine/useQuery";
import { useTask } from "../engine/useTask";
import { useText } from "../i18n/text";
import { ProblemNote } from "../problems/ProblemNote";
import { LineCounts } from "../tools/DiffView";
import { FileChange } from "./FileChange";
import { FileList } from "./FileList";
import { closeReview, type Reviewed, type ReviewTarget } from "./panelState";
import { RollbackCard } from "./RollbackCard";

/** How many files' diffs are drawn at a time. */
const PAGE_SIZE = 40;

interface LoadedDiff {
  files: ChangedFile[];
  turns: CheckpointId[];
  /** `files` holds every file that the turns changed. */
  isWhole: boolean;
}

async function load(session: SessionId, what: ReviewTarget): Promise<LoadedDiff> {
  if ("turn" in what) return { ...(await review.diff(session, what.turn)), isWhole: true };
  const [turn, another] = what.diff.turns;
  if (turn === undefined || another !== undefined) return { ...what.diff, isWhole: false };
  const all = await review.diff(session, turn);
  const wanted = new Set(what.diff.files.map(({ path }) => path));
  const files = all.files.filter(({ path }) => wanted.has(path));
  return { ...all, files, isWhole: files.length === all.files.length };
}

interface Props {
  reviewed: Reviewed;
  running: boolean;
}

export function ReviewPanel({ reviewed, running }: Props): ReactNode {
  const t = useText();
  const { session } = reviewed;
  // Every rollback saves a note.
  const savesNote = (event: Event): boolean =>
    event.kind === "chat" &&
    event.session === session &&
    event.event.kind === "saved" &&
    event.event.saved.message.role === "note";
  const query = useQuery(load, [session, reviewed], savesNote);
  return (
    <Dialog panel title={t.review.title} onClose={closeReview}>
      {query.state === "failed" && query.failure.code === "no_changes" ? (
        <Empty icon={History} title={t.review.expired} body={t.review.expiredBody} />
      ) : (
        <Await query={query}>
          {(shown) => <Changes session={session} running={running} {...shown} />}
        </Await>
      )}
    </Dialog>
  );
}

function Changes(props: LoadedDiff & { session: SessionId; running: boolean }): ReactNode {
  const { session, running, files, turns, isWhole } = props;
  const t = useText();
  const diffs = useRef<HTMLDivElement>(null);
  /** Where a choice in the list has scrolled to. The last files cannot reach the top. */
  const chosenTop = useRef<number>(null);
  const [current, setCurrent] = useState(0);
  const [drawn, setDrawn] = useState(PAGE_SIZE);
  const task = useTask<Rollback>();
  const turn = turns.length === 1 ? turns[0] : undefined;
  const isBusy = running || task.state === "running";

  const revert = (path?: string): void => {
    if (turn !== undefined && !isBusy) task.run(() => review.revert(session, turn, path));
  };
  const choose = (index: number): void => {
    flushSync(() => {
      setCurrent(index);
      setDrawn(Math.max(drawn, index + 1));
    });
    diffs.current?.children[index]?.scrollIntoView();
    chosenTop.current = diffs.current?.scrollTop ?? null;
  };
  const followScroll = (view: HTMLElement): void => {
    if (view.scrollTop === chosenTop.current) return;
    chosenTop.current = null;
    const top = view.getBoundingClientRect().top + 32;
    const first = [...view.children].findIndex((part) => part.getBoundingClientRect().bottom > top);
    setCurrent(Math.max(first, 0));
  };
  const total = (side: "added" | "removed"): number =>
    files.reduce((sum, { diff }) => sum + diff[side], 0);

  return (
    <>
      <div className="review-panes">
        <FileList files={files} current={current} onChoose={choose} />
        <div
          ref={diffs}
          className="review-diffs"
          role="region"
          aria-label={t.review.diffs}
          tabIndex={0}
          onScroll={(event) => followScroll(event.currentTarget)}
        >
          {files.slice(0, drawn).map((file) => (
            <FileChange
              key={file.path}
              file={file}
              isBusy={isBusy}
              onRevert={turn === undefined ? undefined : () => revert(file.path)}
            />
          ))}
          {drawn < files.length && (
            <Button small onClick={() => setDrawn(drawn + PAGE_SIZE)}>
              {t.review.moreFiles(Math.min(PAGE_SIZE, files.length - drawn))}
            </Button>
          )}
        </div>
      </div>
      <div className="review-result" role="status">
        {task.state === "failed" && <ProblemNote problem={task.failure} onDismiss={task.reset} />}
        {task.state === "done" && (
          <RollbackCard
            key={task.value.id}
            rollback={task.value}
            onUndo={() =>
              review
                .undo(session, task.value.id)
                .then((undone) => task.run(() => Promise.resolve(undone)))
            }
            onDismiss={task.reset}
          />
        )}
      </div>
      <div className="row review-foot">
        <span className="strong fixed">{t.review.changed(files.length)}</span>{" "}
        <LineCounts added={total("added")} removed={total("removed")} />
        <span className="grow" />
        {running && turn !== undefined && <span className="hint">{t.review.busy}</span>}
        {turn === undefined && <span className="hint">{t.review.severalTurns(turns.length)}</span>}
        {isWhole && (
          <Button
            icon={Undo2}
            busy={task.state === "running"}
            disabled={running || files.every((file) => file.is_reverted)}
            onClick={() => revert()}
          >
            {t.review.revertAll}
          </Button>
        )}
      </div>
    </>
  );
}
