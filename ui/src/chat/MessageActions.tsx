import { Copy, GitBranch, type LucideIcon, Pencil, RotateCw } from "lucide-react";
import { createContext, type MouseEventHandler, type ReactNode, use } from "react";

import { IconButton } from "../components/Button";
import { offering } from "../components/contextMenu";
import { CopyButton, copyText } from "../components/CopyButton";
import type { MessageId, ModelChoice, SessionId } from "../engine/protocol";
import { useText } from "../i18n/text";
import { runWithToast } from "../problems/report";
import { RetryMenu } from "./RetryMenu";

/** What to change when a message is sent again. */
interface ResendOptions {
  text?: string;
  model?: ModelChoice;
}

export interface ChatActions {
  session: SessionId;
  running: boolean;
  resend: (message: MessageId, how: ResendOptions) => Promise<void>;
  branch: (message: MessageId) => Promise<void>;
}

export const ChatActionsContext = createContext<ChatActions | null>(null);

export function useChatActions(): ChatActions {
  const actions = use(ChatActionsContext);
  if (!actions) throw new Error("useChatActions needs a ChatActionsContext");
  return actions;
}

/** What every message in the transcript is given. */
export interface MessageProps {
  id: MessageId;
  at: number;
  marked: boolean;
}

interface Props extends Pick<MessageProps, "id"> {
  text: string;
  onEdit?: () => void;
  /** Given for an answer: the model that wrote it. */
  model?: ModelChoice | null;
  children?: ReactNode;
}

/** The same actions, as the `onContextMenu` of a message. */
export function useMessageMenu({ id, text, onEdit }: Props): MouseEventHandler {
  const t = useText();
  const { running, resend, branch } = useChatActions();
  const actions = [
    text !== "" && {
      label: t.chat.copyMessage,
      icon: Copy,
      onSelect: () => runWithToast(copyText(text)),
    },
    !running && onEdit && { label: t.messages.edit, icon: Pencil, onSelect: onEdit },
    !running && {
      label: t.messages.retry,
      icon: RotateCw,
      onSelect: () => runWithToast(resend(id, {})),
    },
    { label: t.messages.branch, icon: GitBranch, onSelect: () => runWithToast(branch(id)) },
  ];
  return offering(actions.filter((action) => !!action));
}

export function MessageActions({ id, text, onEdit, model, children }: Props): ReactNode {
  const t = useText();
  const { running, resend, branch } = useChatActions();
  const retry = (model?: ModelChoice): void => runWithToast(resend(id, { model }));
  return (
    <div className="message-tools">
      {text && <CopyButton text={text} label={t.chat.copyMessage} />}
      {!running && onEdit && (
        <ActionButton icon={Pencil} label={t.messages.edit} onClick={onEdit} />
      )}
      {!running && (
        <ActionButton icon={RotateCw} label={t.messages.retry} onClick={() => retry()} />
      )}
      {!running && model !== undefined && <RetryMenu used={model} onChoose={retry} />}
      <ActionButton
        icon={GitBranch}
        label={t.messages.branch}
        onClick={() => runWithToast(branch(id))}
      />
      {children}
    </div>
  );
}

function ActionButton(props: { icon: LucideIcon; label: string; onClick: () => void }): ReactNode {
  return (
    <IconButton
      small
      icon={props.icon}
      label={props.label}
      onClick={(event) => {
        // The second click of a double click would make a second branch.
        if (event.detail < 2) props.onClick();
      }}
    />
  );
}
