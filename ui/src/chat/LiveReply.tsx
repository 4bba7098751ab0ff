import type { ReactNode } from "react";

import { Button } from "../components/Button";
import { Disclosure } from "../components/Disclosure";
import { Working } from "../components/Spinner";
import type { Ask, LiveTurn, SavedMessage } from "../engine/protocol";
import { useText } from "../i18n/text";
import { StreamingMarkdown } from "../markdown/StreamingMarkdown";
import { ProblemNote } from "../problems/ProblemNote";
import { AskCard } from "./AskCard";
import { useStreamedTurn } from "./followChat";
import { Countdown, Elapsed } from "./Timers";

interface Props {
  turn: LiveTurn;
  messages: SavedMessage[];
  onStop: () => void;
}

function isDelegated({ question }: Ask, messages: SavedMessage[]): boolean {
  const reply = messages.findLast(({ message }) => message.role === "assistant")?.message;
  if (!("call_id" in question) || reply?.role !== "assistant") return false;
  return !reply.blocks.some((block) => block.type === "tool_call" && block.id === question.call_id);
}

/** The part of a running turn that is not saved yet. */
export function LiveReply({ messages, onStop, ...known }: Props): ReactNode {
  const t = useText();
  const turn = useStreamedTurn().turn ?? known.turn;
  const { text, reasoning, phase } = turn;
  const stop = (
    <Button small onClick={onStop}>
      {t.chat.stop}
    </Button>
  );
  return (
    <>
      {(text || reasoning) && (
        <article className="stack answered" aria-label="Hermes" aria-busy>
          {reasoning && (
            <Disclosure label={text ? t.chat.reasoning : t.chat.thinking}>
              <div className="reasoning">
                <StreamingMarkdown source={reasoning} />
              </div>
            </Disclosure>
          )}
          {text && <StreamingMarkdown source={text} />}
        </article>
      )}
      {turn.asks.map((ask) => (
        <AskCard key={ask.id} ask={ask} delegated={isDelegated(ask, messages)} />
      ))}
      {phase.kind === "starting" && turn.asks.length === 0 && <Working label={t.chat.starting} />}
      {phase.kind === "waiting" && turn.asks.length === 0 && (
        <Working label={t.chat.waiting}>
          <span className="numeric" role="timer">
            <Elapsed since={phase.since} />
          </span>
          {stop}
        </Working>
      )}
      {phase.kind === "replying" && (
        <span className="pulse" role="img" aria-label={t.chat.replying} />
      )}
      {phase.kind === "writing_call" && <Working label={t.chat.writingCall} />}
      {phase.kind === "compressing" && <Working label={t.notes.compressing}>{stop}</Working>}
      {phase.kind === "judging_goal" && <Working label={t.goal.judging} />}
      {phase.kind === "retrying" && (
        <ProblemNote problem={phase.problem} tone="warning">
          <Countdown {...phase} />
          {stop}
        </ProblemNote>
      )}
    </>
  );
}
