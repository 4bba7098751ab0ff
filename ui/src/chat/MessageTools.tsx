import { GitBranch, type LucideIcon, Pencil, RotateCw } from "lucide-react";
import { createContext, type ReactNode, use } from "react";

import { Button } from "../components/Button";
import { CopyButton } from "../components/CopyButton";
import type { MessageId, ModelChoice, SessionId } from "../engine/protocol";
import { useText } from "../i18n/text";
import { attempt } from "../problems/report";
import { RetryMenu } from "./RetryMenu";

/** What differs from the first time. */
export interface Resending {
  text?: string;
  model?: ModelChoice;
}

export interface Rewinding {
  session: SessionId;
  running: boolean;
  resend: (message: MessageId, how: Resending) => Promise<void>;
  branch: (message: MessageId) => Promise<void>;
}

export const RewindingContext = createContext<Rewinding | null>(null);

export function useRewinding(): Rewinding {
  const rewinding = use(RewindingContext);
  if (!rewinding) throw new Error("useRewinding needs a RewindingContext");
  return rewinding;
}

/** A message's place in its chat. */
export interface Place {
  id: MessageId;
  at: number;
  marked: boolean;
}

interface Props extends Pick<Place, "id"> {
  text: string;
  onEdit?: () => void;
  /** Given for an answer: the model that wrote it. */
  model?: ModelChoice | null;
  children?: ReactNode;
}

export function MessageTools({ id, text, onEdit, model, children }: Props): ReactNode {
  const t = useText();
  const { running, resend, branch } = useRewinding();
  const retry = (model?: ModelChoice): void => attempt(resend(id, { model }));
  return (
    <div className="message-tools">
      {text && <CopyButton text={text} label={t.chat.copyMessage} />}
      {!running && onEdit && <Tool icon={Pencil} label={t.messages.edit} onClick={onEdit} />}
      {!running && <Tool icon={RotateCw} label={t.messages.retry} onClick={() => retry()} />}
      {!running && model !== undefined && <RetryMenu used={model} onChoose={retry} />}
      <Tool icon={GitBranch} label={t.messages.branch} onClick={() => attempt(branch(id))} />
      {children}
    </div>
  );
}

/** Its hint is drawn by CSS: a long chat has thousands of these, and real tooltips are slow. */
function Tool(props: { icon: LucideIcon; label: string; onClick: () => void }): ReactNode {
  return (
    <Button
      look="quiet"
      small
      icon={props.icon}
      aria-label={props.label}
      data-square
      data-hinted
      onClick={(event) => {
        // The second click of a double click would make a second branch.
        if (event.detail < 2) props.onClick();
      }}
    />
  );
}
