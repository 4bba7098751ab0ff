import { MessageCircleQuestionMark } from "lucide-react";
import { type ReactNode, useState } from "react";

import { AskFrame, type AskProps } from "../chat/AskFrame";
import { Expiry } from "../chat/Timers";
import { useAnswer } from "../chat/useAnswer";
import { Button } from "../components/Button";
import { Form, Input } from "../components/Field";
import { isComposing } from "../components/ime";
import { useNowUntil } from "../components/useNow";
import { useText } from "../i18n/text";

/** The countdown shows only near the end, since a long one would hurry the user. */
const COUNTDOWN_MS = 5 * 60_000;

export function ClarifyCard({
  ask,
  question: { question, choices },
}: AskProps<"clarify">): ReactNode {
  const t = useText();
  const [text, setText] = useState("");
  const { answer, choice, failure } = useAnswer(ask.id);
  const end = ask.expires_at;
  const isBlank = text.trim() === "";
  const now = useNowUntil(() => (end ?? 0) - COUNTDOWN_MS);
  const label = choices.length > 0 ? t.clarify.other : t.clarify.answer;
  return (
    <AskFrame
      asksForInput
      icon={MessageCircleQuestionMark}
      title={t.clarify.title}
      message={question}
      aside={
        end !== null && end - now <= COUNTDOWN_MS && <Expiry at={end} words={t.clarify.expires} />
      }
    >
      {choices.length > 0 && (
        <ul className="stack replies">
          {choices.map((offered) => (
            <li key={offered}>{choice(offered, { kind: "text", text: offered })}</li>
          ))}
        </ul>
      )}
      {failure}
      <Form className="row" onSubmit={() => !isBlank && answer({ kind: "text", text })}>
        <Input
          label={label}
          value={text}
          onChange={setText}
          onKeyDown={(event) => {
            if (event.key === "Enter" && isComposing(event.nativeEvent)) event.preventDefault();
          }}
        />
        {choice(t.clarify.skip, { kind: "deny" })}
        <Button type="submit" look="primary" disabled={isBlank}>
          {t.chat.send}
        </Button>
      </Form>
    </AskFrame>
  );
}
