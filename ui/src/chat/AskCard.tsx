import { Bot, CodeXml, ExternalLink, MessageCircleQuestionMark } from "lucide-react";
import type { ReactNode } from "react";

import { ApprovalCard, ModelLimitCard } from "../approvals/ApprovalCard";
import { useClickGuard } from "../approvals/useClickGuard";
import { isInnerCallId } from "../calls/scriptCalls";
import { Button } from "../components/Button";
import { chat } from "../engine/commands";
import type { Ask } from "../engine/protocol";
import { SchemaForm } from "../forms/SchemaForm";
import { useText } from "../i18n/text";
import { runWithToast } from "../problems/report";
import { SetupAsk } from "../setup/SetupAsk";
import { ClarifyCard } from "../tools/ClarifyCard";
import { PasswordCard } from "../tools/PasswordCard";
import { AskFrame, type AskProps, type Caller } from "./AskFrame";
import { setFormValues, useFormValues } from "./formValues";
import { useAnswer } from "./useAnswer";

interface Props {
  ask: Ask;
  caller?: Caller;
  /** The call is a sub-agent's or a script's, and so is in no reply of this chat. */
  delegated?: boolean;
}

/** Only the password card takes the focus, since a key meant for the composer must not approve. */
export function AskCard(props: Props): ReactNode {
  const t = useText();
  const { question } = props.ask;
  const isScripts = "call_id" in question && isInnerCallId(question.call_id);
  return (
    <div className="ask-place" data-ask={props.ask.id} data-settling={useClickGuard() || undefined}>
      {props.delegated && (
        <p className="row hint asker">
          {isScripts ? <CodeXml /> : <Bot />}
          {isScripts ? t.views.fromScript : t.views.fromSubagent}
        </p>
      )}
      <Card {...props} />
    </div>
  );
}

function Card({ ask, caller }: Props): ReactNode {
  const { question } = ask;
  switch (question.kind) {
    case "approval":
      return <ApprovalCard ask={ask} question={question} caller={caller} />;
    case "model_limit":
      return <ModelLimitCard ask={ask} question={question} />;
    case "form":
      return <ServerForm ask={ask} question={question} />;
    case "link":
      return <ServerLink ask={ask} question={question} />;
    case "password":
      return <PasswordCard ask={ask} question={question} />;
    case "clarify":
      return <ClarifyCard ask={ask} question={question} />;
    case "setup":
      return <SetupAsk ask={ask} question={question} />;
  }
}

function ServerForm({ ask: { id }, question }: AskProps<"form">): ReactNode {
  const t = useText();
  const { server, message, fields } = question;
  const entered = useFormValues(id);
  return (
    <AskFrame
      asksForInput
      icon={MessageCircleQuestionMark}
      title={t.forms.asks(server)}
      message={message}
    >
      <SchemaForm
        fields={fields}
        entered={entered}
        onChange={(next) => setFormValues(id, next)}
        onSubmit={(values) => chat.answer(id, { kind: "submit", values })}
        submit={{ label: t.chat.send }}
      >
        <span className="hint grow">{t.forms.goesTo(server)}</span>
        <Button onClick={() => runWithToast(chat.answer(id, { kind: "deny" }))}>
          {t.forms.decline}
        </Button>
      </SchemaForm>
    </AskFrame>
  );
}

function ServerLink({ ask: { id }, question }: AskProps<"link">): ReactNode {
  const t = useText();
  const { server, message, url, host } = question;
  const { choice, failure } = useAnswer(id);
  return (
    <AskFrame icon={ExternalLink} title={t.apps.wantsLink(server)} message={message}>
      <pre className="note-detail">{url}</pre>
      {/(^|\.)xn--/.test(host) && <p className="caution">{t.apps.lookalike}</p>}
      {failure}
      <div className="actions">
        {choice(t.forms.decline, { kind: "deny" })}
        {choice(t.signIn.open(host), { kind: "allow_once" })}
      </div>
    </AskFrame>
  );
}
