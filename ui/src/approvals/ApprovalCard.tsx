import "./approvals.css";

import { CircleGauge, ShieldQuestionMark, Wallet } from "lucide-react";
import { type ReactNode, useState } from "react";

import { dollars, exactDollars } from "../budgets/amounts";
import { AskFrame, Expiry } from "../chat/AskFrame";
import { Payload } from "../chat/Payload";
import { useAnswer } from "../chat/useAnswer";
import { Input } from "../components/Field";
import { isComposing } from "../components/ime";
import { spellOut } from "../components/invisible";
import type { Answer, Ask, Concern, Question } from "../engine/protocol";
import { type Text, useText } from "../i18n/text";
import { wordingOf } from "../i18n/wording";
import { useSettings } from "../settings/context";
import { iconOf } from "../tools/looks";
import { getsMore } from "./AccessList";
import { ConcernBody } from "./ConcernBody";
import { sentences } from "./sentences";

interface Props<Kind> {
  ask: Ask;
  question: Extract<Question, { kind: Kind }>;
  /** The inspector asks, so there is no chat and no model. */
  byHand?: boolean;
}

/** Where commands run unasked as a rule, this says what is different about this one. */
function whyCommandAsks({ access: t }: Text, concern: Concern): string | undefined {
  if (concern.reason !== "command" || !concern.access) return undefined;
  if (concern.no_confinement) return t.cannotConfine;
  if (getsMore(concern.access)) return t.needsMore;
  if (concern.no_checkpoint && concern.no_checkpoint !== "reaches_outside") return t.needsUndo;
  return concern.risks.includes("destructive") ? t.deletes : undefined;
}

export function ApprovalCard({ ask, question, byHand }: Props<"approval">): ReactNode {
  const t = useText();
  const [reason, setReason] = useState("");
  const { answer, choice, failure } = useAnswer(ask.id);
  const { tool, quote, concern } = question;
  const overLimit = question.reason === "over_limit";
  const isCreated = question.reason === "created";
  const why = { ...t.approvals.why, ...t.concerns.why }[question.reason];
  const isManual = useSettings().preferences.approval_mode === "manual";
  const hint = (concern && !isManual ? whyCommandAsks(t, concern) : undefined) ?? why(tool.server);
  const forChat = t.approvals[byHand ? "forInspector" : "forChat"];
  const allowLabel = ask.allow_once_covers_chat ? forChat : t.approvals.once;
  const offer = (label: string, given: Answer): ReactNode =>
    ask.answers.includes(given.kind) && choice(label, given);
  const denial: Answer = { kind: "deny", reason: reason.trim() || undefined };
  return (
    <AskFrame
      icon={
        concern && !tool.server ? iconOf(tool.name) : overLimit ? CircleGauge : ShieldQuestionMark
      }
      title={wordingOf(t.concerns.titles, question.reason) ?? t.approvals.ask(spellOut(tool.name))}
      hint={hint}
      aside={<Deadline ask={ask} />}
    >
      {concern ? (
        <ConcernBody concern={concern}>
          {tool.server !== "" && (
            <Payload
              label={t.concerns.call(tool.server, spellOut(tool.name))}
              text={question.arguments}
            />
          )}
        </ConcernBody>
      ) : (
        <Payload label={t.chat.arguments} text={question.arguments} />
      )}
      {quote && <Money said={sentences(t, quote)} overLimit={overLimit} />}
      {failure}
      <div className="answers">
        <div className="row denial">
          {!byHand && (
            <Input
              aria-label={t.approvals.reason}
              placeholder={t.approvals.reason}
              value={reason}
              onChange={(event) => setReason(event.target.value)}
              onKeyDown={(event) => {
                if (event.key === "Enter" && !isComposing(event.nativeEvent)) answer(denial);
              }}
            />
          )}
          {choice(isCreated ? t.access.delete : t.approvals.deny, denial)}
        </div>
        <div className="actions">
          {offer(t.approvals.always, { kind: "allow_always" })}
          {offer(forChat, { kind: "allow_for_chat" })}
          {offer(isCreated ? t.access.keep : allowLabel, { kind: "allow_once" })}
        </div>
      </div>
    </AskFrame>
  );
}

export function ModelLimitCard({
  ask,
  question: { used, limit },
}: Props<"model_limit">): ReactNode {
  const t = useText();
  const { choice, failure } = useAnswer(ask.id);
  return (
    <AskFrame
      icon={CircleGauge}
      title={t.approvals.modelAsk}
      hint={t.approvals.modelWhy}
      aside={<Deadline ask={ask} />}
    >
      <Money said={[t.approvals.modelUsed(dollars(used), exactDollars(limit))]} overLimit />
      {failure}
      <div className="actions">
        {choice(t.approvals.deny, { kind: "deny" })}
        {choice(t.approvals.once, { kind: "allow_once" })}
      </div>
    </AskFrame>
  );
}

function Deadline({ ask }: { ask: Ask }): ReactNode {
  const t = useText();
  return ask.expires_at !== null && <Expiry at={ask.expires_at} words={t.approvals.expires} />;
}

function Money({ said, overLimit }: { said: string[]; overLimit: boolean }): ReactNode {
  return (
    <div className={overLimit ? "quote over" : "quote"} role="note">
      <Wallet />
      <div className="grow">
        {said.map((sentence) => (
          <p key={sentence}>{sentence}</p>
        ))}
      </div>
    </div>
  );
}
