import type { LucideIcon } from "lucide-react";
import { Tooltip } from "radix-ui";
import type { ComponentProps, ReactNode } from "react";

import { app } from "../engine/commands";
import { useText } from "../i18n/text";
import { runWithToast } from "../problems/report";
import { navigate, type Route } from "../shell/route";
import { Spinner } from "./Spinner";

interface ButtonProps extends ComponentProps<"button"> {
  look?: "plain" | "primary" | "danger" | "quiet";
  small?: boolean;
  icon?: LucideIcon;
  busy?: boolean;
}

export function Button(props: ButtonProps): ReactNode {
  const { look = "plain", small, icon: Icon, busy, onClick, children, ...rest } = props;
  return (
    <button
      type="button"
      className={`button ${look}${small ? " small" : ""}`}
      // `disabled` would take the focus away from a busy button.
      aria-disabled={busy || undefined}
      onClick={busy ? (event) => event.preventDefault() : onClick}
      {...rest}
    >
      {busy ? <Spinner /> : Icon && <Icon />}
      {children}
    </button>
  );
}

interface IconButtonProps extends Omit<ButtonProps, "children"> {
  label: string;
  icon: LucideIcon;
}

export function IconButton({ label, look = "quiet", ...rest }: IconButtonProps): ReactNode {
  return (
    <WithTooltip text={label}>
      <Button look={look} aria-label={label} data-square {...rest} />
    </WithTooltip>
  );
}

export function WithTooltip({ text, children }: { text: string; children: ReactNode }): ReactNode {
  return (
    <Tooltip.Root disableHoverableContent>
      <Tooltip.Trigger
        asChild
        // Do not show the tooltip when a dialog or menu moves the focus to the button.
        onFocus={(event) => {
          const layer = event.currentTarget.closest("[role=dialog]") ?? document;
          if (!layer.contains(event.relatedTarget)) event.preventDefault();
        }}
      >
        {children}
      </Tooltip.Trigger>
      <Tooltip.Portal>
        <Tooltip.Content className="tooltip" sideOffset={4} collisionPadding={8}>
          {text}
        </Tooltip.Content>
      </Tooltip.Portal>
    </Tooltip.Root>
  );
}

export function GoToButton({ to, label }: { to: Route; label: string }): ReactNode {
  return (
    <Button small onClick={() => navigate(to)}>
      {label}
    </Button>
  );
}

export function OpenConfigButton({ label }: { label?: string }): ReactNode {
  const t = useText();
  return (
    <Button small onClick={() => runWithToast(app.openConfig())}>
      {label ?? t.common.openFile}
    </Button>
  );
}
