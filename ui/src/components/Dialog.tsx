import { X } from "lucide-react";
import { type ReactNode, useState } from "react";

import { useTask } from "../engine/useTask";
import { useText } from "../i18n/text";
import { ProblemNote } from "../problems/ProblemNote";
import { Button, IconButton } from "./Button";
import { isComposing } from "./ime";
import { useRadix } from "./popup";

/** Radix gives focus back only to a trigger of its own, and these dialogs have none. */
export function useFocusReturn(): () => void {
  const [opener] = useState(() => {
    const active = document.activeElement;
    const menuButton = active?.closest("[role=menu]")?.getAttribute("aria-labelledby");
    return menuButton ? document.getElementById(menuButton) : active;
  });
  return () => {
    if (opener instanceof HTMLElement) opener.focus();
  };
}

const TEXT_FIELDS = "textarea, input:not([role=searchbox], [role=combobox], [aria-hidden])";

interface DialogProps {
  title: string;
  wide?: boolean;
  /** It fills the window, and its content scrolls by itself. */
  panel?: boolean;
  /** It holds changes that were not typed into a field. Those that were, it notices itself. */
  hasEdits?: boolean;
  onClose: () => void;
  children: ReactNode;
}

export function Dialog({
  title,
  wide,
  panel,
  hasEdits,
  onClose,
  children,
}: DialogProps): ReactNode {
  const t = useText();
  const returnFocus = useFocusReturn();
  const [typedIn] = useState(() => new Set<HTMLInputElement>());
  const [isAsking, setAsking] = useState(false);
  const close = (): void => {
    const isFilled = [...typedIn].some((field) => field.isConnected && field.value.trim() !== "");
    if (isFilled || hasEdits) setAsking(true);
    else onClose();
  };
  const Primitive = useRadix()?.Dialog;
  if (!Primitive) return null;
  return (
    <Primitive.Root open onOpenChange={close}>
      <Primitive.Portal>
        <Primitive.Overlay className={panel ? "overlay panel" : "overlay"}>
          <Primitive.Content
            className={wide ? "dialog wide" : "dialog"}
            aria-describedby={undefined}
            onCloseAutoFocus={returnFocus}
            onInput={({ target }) => {
              if (target instanceof Element && target.matches(TEXT_FIELDS))
                typedIn.add(target as HTMLInputElement);
            }}
            // A stray click must not throw away a filled form.
            onInteractOutside={(event) => event.preventDefault()}
            onEscapeKeyDown={(event) => {
              if (isComposing(event)) event.preventDefault();
            }}
          >
            <Primitive.Title>{title}</Primitive.Title>
            <div className="dialog-body">{children}</div>
            <div className="dialog-close">
              <IconButton icon={X} label={t.common.close} onClick={close} />
            </div>
            {isAsking && (
              <Confirm
                title={t.common.discardTitle}
                body={t.common.discardBody}
                action={t.common.discard}
                onConfirm={() => Promise.resolve().then(onClose)}
                onClose={() => setAsking(false)}
              />
            )}
          </Primitive.Content>
        </Primitive.Overlay>
      </Primitive.Portal>
    </Primitive.Root>
  );
}

interface ConfirmProps {
  title: string;
  body: string;
  /** The label of the button, if it is not "Remove". */
  action?: string;
  onConfirm: () => Promise<unknown>;
  onClose: () => void;
}

/** Asks before something is destroyed. */
export function Confirm({ title, body, action, onConfirm, onClose }: ConfirmProps): ReactNode {
  const t = useText();
  const task = useTask();
  const returnFocus = useFocusReturn();
  const AlertDialog = useRadix()?.AlertDialog;
  if (!AlertDialog) return null;
  return (
    <AlertDialog.Root open onOpenChange={onClose}>
      <AlertDialog.Portal>
        <AlertDialog.Overlay className="overlay">
          <AlertDialog.Content className="dialog" onCloseAutoFocus={returnFocus}>
            <AlertDialog.Title>{title}</AlertDialog.Title>
            <div className="dialog-body stack">
              <AlertDialog.Description className="muted">{body}</AlertDialog.Description>
              {task.state === "failed" && <ProblemNote problem={task.failure} />}
              <div className="actions">
                <AlertDialog.Cancel asChild>
                  <Button>{t.common.cancel}</Button>
                </AlertDialog.Cancel>
                <Button
                  look="danger"
                  busy={task.state === "running"}
                  onClick={() => task.run(() => onConfirm().then(onClose))}
                >
                  {action ?? t.common.remove}
                </Button>
              </div>
            </div>
          </AlertDialog.Content>
        </AlertDialog.Overlay>
      </AlertDialog.Portal>
    </AlertDialog.Root>
  );
}
