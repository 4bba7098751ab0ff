import type { LucideIcon } from "lucide-react";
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
  return <Button look={look} aria-label={label} data-tooltip={label} data-square {...rest} />;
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
