import { Check, Copy } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";

import { useText } from "../i18n/text";
import { runWithToast } from "../problems/report";
import { IconButton } from "./Button";

export function CopyButton({ text, label }: { text: string; label?: string }): ReactNode {
  const t = useText();
  const [copied, setCopied] = useState(false);

  useEffect(() => {
    if (!copied) return;
    const timer = setTimeout(() => setCopied(false), 1500);
    return () => clearTimeout(timer);
  }, [copied]);

  return (
    <IconButton
      small
      icon={copied ? Check : Copy}
      label={copied ? t.common.copied : (label ?? t.common.copy)}
      onClick={() => runWithToast(navigator.clipboard.writeText(text).then(() => setCopied(true)))}
    />
  );
}
