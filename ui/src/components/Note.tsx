import { CircleAlert, CircleCheck, Info, TriangleAlert, X } from "lucide-react";
import type { ReactNode } from "react";

import { useText } from "../i18n/text";
import { IconButton } from "./Button";

const ICONS = { error: CircleAlert, warning: TriangleAlert, info: Info, success: CircleCheck };

export type Tone = keyof typeof ICONS;

interface Props {
  tone: Tone;
  title: ReactNode;
  /** A sentence under the title. */
  hint?: string;
  actions?: ReactNode;
  onDismiss?: () => void;
  children?: ReactNode;
}

export function Note({ tone, title, hint, actions, onDismiss, children }: Props): ReactNode {
  const t = useText();
  const Icon = ICONS[tone];
  return (
    <div className={`note ${tone}`} role={tone === "error" ? "alert" : "status"}>
      <Icon />
      <div className="note-main">
        <div className="note-text">
          <p className="strong">{title}</p>
          {hint && <p className="muted">{hint}</p>}
          {children}
        </div>
        <div className="row note-actions">{actions}</div>
      </div>
      {onDismiss && <IconButton small icon={X} label={t.common.dismiss} onClick={onDismiss} />}
    </div>
  );
}
