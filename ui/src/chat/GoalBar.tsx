import { Pause, Play, Target, X } from "lucide-react";
import type { ReactNode } from "react";

import { Button } from "../components/Button";
import { chat } from "../engine/commands";
import type { Goal, SessionId } from "../engine/protocol";
import { useText } from "../i18n/text";
import { runWithToast } from "../problems/report";
import { focusComposer } from "./composerFocus";

export function GoalBar({ session, goal }: { session: SessionId; goal: Goal }): ReactNode {
  const t = useText();
  const steer = (word: "pause" | "resume" | "clear"): void =>
    runWithToast(chat.send({ kind: "existing", session }, `/goal ${word}`));
  const other = goal.paused ? "resume" : "pause";
  return (
    <section className="row goal-bar" aria-label={t.goal.label} data-paused={goal.paused}>
      <Target />
      <span className="truncate grow" title={goal.text}>
        {goal.text}
      </span>
      {goal.paused && <span className="badge warning">{t.goal.paused}</span>}
      <span className="hint numeric fixed">{t.goal.turns(goal.turns, goal.max_turns)}</span>
      <Button look="quiet" small icon={goal.paused ? Play : Pause} onClick={() => steer(other)}>
        {t.goal[other]}
      </Button>
      <Button
        look="quiet"
        small
        icon={X}
        onClick={() => {
          steer("clear");
          focusComposer();
        }}
      >
        {t.goal.clear}
      </Button>
    </section>
  );
}
