import { Check, Ellipsis, type LucideIcon } from "lucide-react";
import type { DropdownMenu } from "radix-ui";
import { type ComponentProps, type ReactNode, useId, useState } from "react";

import { Button } from "./Button";
import { Anchor, ignoring, returningFocusTo, SPACING, takeFocusFromPopup, useRadix } from "./popup";

export interface MenuAction {
  label: string;
  icon: LucideIcon;
  danger?: boolean;
  onSelect: (event: Event) => void;
}

interface Props {
  label: string;
  icon?: LucideIcon;
  align?: "start" | "end";
  tabIndex?: number;
  actions: MenuAction[];
}

/** A small button with a list of actions. By default it is a row's "more" button. */
export function Menu({
  label,
  icon = Ellipsis,
  align = "end",
  tabIndex,
  actions,
}: Props): ReactNode {
  return (
    <Dropdown button={{ icon, "aria-label": label, tabIndex }} align={align}>
      {actions.map((action) => (
        <MenuItem key={action.label} {...action} />
      ))}
    </Dropdown>
  );
}

type ContentProps = ComponentProps<typeof DropdownMenu.Content>;

interface DropdownProps extends ContentProps {
  button: ComponentProps<typeof Button> & Record<`data-${string}`, string | undefined>;
  onClose?: () => void;
}

function focusFirstItem(menu: HTMLElement | null): void {
  menu?.querySelector<HTMLElement>("[role^=menuitem]")?.focus({ preventScroll: true });
}

/** A button with a menu. The menu exists only while it is open, since a list has hundreds. */
export function Dropdown({ button, onClose, ...content }: DropdownProps): ReactNode {
  const id = useId();
  const [opened, setOpened] = useState<{ element: HTMLElement; isByKey: boolean } | null>(null);
  const close = (): void => {
    takeFocusFromPopup(opened?.element);
    setOpened(null);
    onClose?.();
  };
  return (
    <>
      <Button
        id={id}
        look="quiet"
        small
        aria-haspopup="menu"
        aria-expanded={opened !== null}
        data-square={!button.children || undefined}
        onClick={({ currentTarget, detail }) =>
          opened ? close() : setOpened({ element: currentTarget, isByKey: detail === 0 })
        }
        onKeyDown={(event) => {
          if (event.key !== "ArrowDown") return;
          event.preventDefault();
          setOpened({ element: event.currentTarget, isByKey: true });
        }}
        {...button}
      />
      {opened && (
        <OpenMenu
          ref={opened.isByKey ? focusFirstItem : undefined}
          trigger={<Anchor element={opened.element} />}
          aria-labelledby={id}
          align="start"
          onInteractOutside={ignoring(opened.element)}
          onCloseAutoFocus={returningFocusTo(opened.element)}
          onClose={close}
          {...content}
        />
      )}
    </>
  );
}

interface OpenMenuProps extends ContentProps {
  /** What it opens from. */
  trigger: ReactNode;
  onClose: () => void;
}

export function OpenMenu({ trigger, onClose, className, ...content }: OpenMenuProps): ReactNode {
  const Parts = useRadix()?.DropdownMenu;
  if (!Parts) return null;
  return (
    <Parts.Root modal={false} open onOpenChange={onClose}>
      <Parts.Trigger asChild>{trigger}</Parts.Trigger>
      <Parts.Portal>
        <Parts.Content
          className={className ? `menu ${className}` : "menu"}
          {...SPACING}
          {...content}
        />
      </Parts.Portal>
    </Parts.Root>
  );
}

export function MenuItem({ label, icon: Icon, danger, onSelect }: MenuAction): ReactNode {
  const Item = useRadix()?.DropdownMenu.Item;
  if (!Item) return null;
  return (
    <Item className={danger ? "menu-item danger" : "menu-item"} onSelect={onSelect}>
      <Icon />
      {label}
    </Item>
  );
}

export function MenuCheckbox(props: ComponentProps<typeof DropdownMenu.CheckboxItem>): ReactNode {
  const Item = useRadix()?.DropdownMenu.CheckboxItem;
  return Item && <Item className="menu-item" {...props} />;
}

interface ChoiceProps {
  label: string;
  hint?: string;
  checked: boolean;
  onSelect: () => void;
}

export function MenuChoice({ label, hint, checked, onSelect }: ChoiceProps): ReactNode {
  return (
    <MenuCheckbox role="menuitemradio" title={hint} checked={checked} onSelect={onSelect}>
      <span className="truncate">{label}</span>{" "}
      {hint && <span className="hint truncate">{hint}</span>}
      {checked && <MenuCheck />}
    </MenuCheckbox>
  );
}

export const MenuCheck = (): ReactNode => (
  <span className="menu-check">
    <Check />
  </span>
);

export const MenuSeparator = (): ReactNode => <div className="menu-separator" role="separator" />;
