import type { ReactNode } from "react";

import { Button } from "../components/Button";
import { Note } from "../components/Note";
import { useText } from "../i18n/text";

interface Props {
  names: string[];
  busy?: boolean;
  onReload: () => void;
}

export function WaitingChanges({ names, busy, onReload }: Props): ReactNode {
  const t = useText();
  if (names.length === 0) return null;
  const reload = (
    <Button small look="primary" busy={busy} onClick={onReload}>
      {t.mcp.reload}
    </Button>
  );
  return (
    <Note
      tone="info"
      title={t.mcp.waiting}
      actions={reload}
      hint={t.mcp.waitingBody(names.join(", "))}
    />
  );
}
