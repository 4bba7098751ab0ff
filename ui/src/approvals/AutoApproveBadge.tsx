import { ShieldOff, X } from "lucide-react";
import type { ReactNode } from "react";

import { rules, settings } from "../engine/commands";
import type { SessionId } from "../engine/protocol";
import { useText } from "../i18n/text";
import { runWithToast } from "../problems/report";
import { useSettings } from "../settings/context";
import { useRules } from "./useRules";

interface Props {
  session: SessionId | null;
  onEnd: () => void;
}

/** Shown while this chat's tools run without approval. A click turns approvals back on. */
export function AutoApproveBadge({ session, onEnd }: Props): ReactNode {
  const t = useText();
  const { preferences } = useSettings();
  const yolo = useRules().value?.find(
    (rule) => rule.kind === "yolo" && (rule.chat?.id ?? null) === session,
  );
  const mark = (label: string, hint: string, end: () => Promise<void>): ReactNode => (
    <button
      data-tooltip={hint}
      className="row standing-mark unasked"
      aria-label={`${label}: ${t.approvals.askAgain}`}
      onClick={() => runWithToast(end().then(onEnd))}
    >
      <ShieldOff />
      {label}
      <X />
    </button>
  );
  return (
    <>
      {preferences.approval_mode === "off" &&
        mark(t.approvals.offMark, t.approvals.offHint, () =>
          settings.set({ key: "approval_mode", value: "smart" }),
        )}
      {yolo && mark(t.approvals.yoloMark, t.approvals.yoloOn, () => rules.revoke(yolo))}
    </>
  );
}
