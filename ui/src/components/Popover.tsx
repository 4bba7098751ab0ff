import type { Popover as Primitive } from "radix-ui";
import { type ComponentProps, type ReactNode, useState } from "react";

import { Anchor, ignoring, returningFocusTo, SPACING, takeFocusFromPopup, useRadix } from "./popup";

interface Props extends ComponentProps<typeof Primitive.Content> {
  /** Draws the button, which must take these properties. */
  button: (props: ComponentProps<"button">) => ReactNode;
  isOpen: boolean;
  onOpenChange: (isOpen: boolean) => void;
}

/** A button with a small panel. */
export function Popover({ button, isOpen, onOpenChange, ...content }: Props): ReactNode {
  const [element, setElement] = useState<HTMLElement | null>(null);
  const Parts = useRadix(isOpen)?.Popover;
  const close = (): void => {
    takeFocusFromPopup(element);
    onOpenChange(false);
  };
  return (
    <>
      {button({
        ref: setElement,
        "aria-haspopup": "dialog",
        "aria-expanded": isOpen,
        onClick: () => onOpenChange(!isOpen),
      })}
      {isOpen && element && Parts && (
        <Parts.Root open onOpenChange={close}>
          <Parts.Trigger asChild>
            <Anchor element={element} />
          </Parts.Trigger>
          <Parts.Portal>
            <Parts.Content
              side="top"
              align="start"
              onInteractOutside={ignoring(element)}
              onCloseAutoFocus={returningFocusTo(element)}
              {...SPACING}
              {...content}
            />
          </Parts.Portal>
        </Parts.Root>
      )}
    </>
  );
}
