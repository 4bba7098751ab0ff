import type { ReactNode } from "react";

import { useNow } from "../components/useNow";
import { formatTimer } from "../i18n/format";
import { useText } from "../i18n/text";

export function Elapsed({ since }: { since: number }): ReactNode {
  const t = useText();
  return formatTimer(t, Math.max(0, useNow(500) - since));
}
