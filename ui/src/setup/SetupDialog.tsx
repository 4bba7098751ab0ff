import { type ReactNode, useLayoutEffect, useRef, useState } from "react";

import { Button } from "../components/Button";
import { Dialog } from "../components/Dialog";
import { setups } from "../engine/commands";
import type { SetupCard } from "../engine/protocol";
import { useQuery } from "../engine/useQuery";
import { useText } from "../i18n/text";
import { SignInWaiting } from "../oauth/SignInWaiting";
import { runWithToast } from "../problems/report";
import { chatInView, useRoute } from "../shell/route";
import { Checklist } from "./Checklist";
import { Done, ToolsUnavailable } from "./Outcome";
import { Progress } from "./Progress";
import { EMPTY_SETUP_FORM, SetupForm } from "./SetupForm";

/** The oldest card that belongs to no chat, or to the chat in view. */
export function SetupDialog(): ReactNode {
  const t = useText();
  const inView = chatInView(useRoute());
  const cards = useQuery(setups.list, [], "setups_changed");
  const card = cards.value?.find(({ chat }) => chat === null || chat === inView);
  if (!card) return null;
  const close = (): void => runWithToast(setups.close(card.id));
  // Consecutive cards share one dialog, so the focus returns to where it was before the first.
  return (
    <Dialog wide title={t.setup.title(card.offer.title)} onClose={close}>
      <FromTop page={`${card.id} ${card.step.kind}`}>
        <Steps key={card.id} card={card} onClose={close} />
      </FromTop>
    </Dialog>
  );
}

/** Each page starts at its top, so that no plan opens scrolled out of sight. */
function FromTop({ page, children }: { page: string; children: ReactNode }): ReactNode {
  const box = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    if (box.current?.parentElement) box.current.parentElement.scrollTop = 0;
  }, [page]);
  return <div ref={box}>{children}</div>;
}

function Steps({ card, onClose }: { card: SetupCard; onClose: () => void }): ReactNode {
  const t = useText();
  // It is kept here, so that the form reopens with its values after a failure.
  const [entered, setEntered] = useState(EMPTY_SETUP_FORM);
  const { id, step } = card;
  const back = <Button onClick={() => runWithToast(setups.back(id))}>{t.common.back}</Button>;
  switch (step.kind) {
    case "form":
      return (
        <SetupForm
          card={card}
          step={step}
          entered={entered}
          onChange={setEntered}
          onCancel={onClose}
        />
      );
    case "installing":
    case "connecting":
      return (
        <Progress card={card} installing={step.kind === "installing" ? step.index : null}>
          {back}
          <Button onClick={onClose}>{t.common.cancel}</Button>
        </Progress>
      );
    case "sign_in":
      return (
        <SignInWaiting link={step.link} onPaste={(url) => setups.paste(id, url)} onCancel={onClose}>
          {back}
        </SignInWaiting>
      );
    case "tools":
      return (
        <Checklist
          tools={step.tools}
          onConfirm={(choices) => setups.confirm(id, choices)}
          onCancel={onClose}
        />
      );
    case "tools_unavailable":
      return <ToolsUnavailable card={card} problem={step.problem} onClose={onClose} />;
    case "done":
      return <Done card={card} tools={step.tools} onClose={onClose} />;
  }
}
