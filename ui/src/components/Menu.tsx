import { Check, Ellipsis, type LucideIcon } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import type { ReactNode } from "react";

import { Button } from "./Button";

interface MenuAction {
  label: string;
  icon: LucideIcon;
  danger?: boolean;
  onSelect: () => void;
}

interface Props {
  label: string;
  icon?: LucideIcon;
  align?: "start" | "end";
  tabIndex?: number;
  actions: MenuAction[];
}

/** A small button with a menu: unless told otherwise, the "more" of a row. */
export function Menu({
  label,
  icon = Ellipsis,
  align = "end",
  tabIndex,
  actions,
}: Props): ReactNode {
  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger asChild>
        <Button look="quiet" small icon={icon} aria-label={label} tabIndex={tabIndex} data-square />
      </DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content className="menu" align={align} sideOffset={4} collisionPadding={8}>
          {actions.map(({ label, icon: Icon, danger, onSelect }) => (
            <DropdownMenu.Item
              key={label}
              className={danger ? "menu-item danger" : "menu-item"}
              onSelect={onSelect}
            >
              <Icon />
              {label}
            </DropdownMenu.Item>
          ))}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}

interface ChoiceProps {
  label: string;
  hint?: string;
  checked: boolean;
  onSelect: () => void;
}

export function MenuChoice({ label, hint, checked, onSelect }: ChoiceProps): ReactNode {
  return (
    <DropdownMenu.CheckboxItem
      className="menu-item"
      role="menuitemradio"
      title={hint}
      checked={checked}
      onSelect={onSelect}
    >
      <span className="truncate">{label}</span>{" "}
      {hint && <span className="hint truncate">{hint}</span>}
      <DropdownMenu.ItemIndicator className="menu-check">
        <Check />
      </DropdownMenu.ItemIndicator>
    </DropdownMenu.CheckboxItem>
  );
}
