import { Shuffle } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import { type ReactNode, useRef, useState } from "react";

import { Button } from "../components/Button";
import { MenuContent } from "../components/Menu";
import type { ModelChoice } from "../engine/protocol";
import { useText } from "../i18n/text";
import { ModelChoices } from "./ModelPicker";

interface Props {
  /** The model that gave this answer. */
  used: ModelChoice | null;
  onChoose: (model: ModelChoice) => void;
}

/** The menu exists only while it is open, since a long chat has thousands of these buttons. */
export function RetryMenu({ used, onChoose }: Props): ReactNode {
  const t = useText();
  const button = useRef<HTMLButtonElement>(null);
  const [open, setOpen] = useState(false);
  return (
    <div className="retry-menu">
      <Button
        ref={button}
        look="quiet"
        small
        icon={Shuffle}
        aria-label={t.messages.retryWith}
        aria-haspopup="menu"
        aria-expanded={open}
        data-square
        data-hinted={!open || undefined}
        onClick={() => setOpen(!open)}
      />
      {open && (
        <DropdownMenu.Root modal={false} open onOpenChange={setOpen}>
          <DropdownMenu.Trigger asChild>
            <span className="menu-anchor" aria-hidden />
          </DropdownMenu.Trigger>
          <MenuContent
            align="start"
            aria-label={t.messages.retryWith}
            aria-labelledby={undefined}
            onEscapeKeyDown={() => button.current?.focus()}
            onInteractOutside={(event) => {
              // The button closes it by itself.
              if (button.current?.contains(event.target as Node)) event.preventDefault();
            }}
          >
            <ModelChoices inUse={used} onChoose={onChoose} />
          </MenuContent>
        </DropdownMenu.Root>
      )}
    </div>
  );
}
