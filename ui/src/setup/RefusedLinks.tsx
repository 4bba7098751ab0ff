import { type ReactNode, useEffect, useState } from "react";

import { Button } from "../components/Button";
import { Dialog } from "../components/Dialog";
import { setups } from "../engine/commands";
import { listen } from "../engine/events";
import type { Problem } from "../engine/protocol";
import { useText } from "../i18n/text";
import { ProblemNotes } from "../problems/ProblemNote";
import { runWithToast } from "../problems/report";

/** Says why an install link was refused. It is a dialog, since a toast could be missed. */
export function RefusedLinks(): ReactNode {
  const t = useText();
  const [refusals, setRefusals] = useState<Problem[]>([]);

  useEffect(() => {
    const take = async (): Promise<void> => {
      const taken = await setups.takeRefusals();
      if (taken.length > 0) setRefusals((earlier) => [...earlier, ...taken]);
    };
    runWithToast(take());
    return listen((event) => {
      if (event.kind === "setups_changed") runWithToast(take());
    });
  }, []);

  if (refusals.length === 0) return null;
  const close = (): void => setRefusals([]);
  return (
    <Dialog title={t.setup.refused} onClose={close}>
      <div className="stack">
        <ProblemNotes problems={refusals} tone="error" inForm />
        <div className="actions">
          <Button onClick={close}>{t.common.close}</Button>
        </div>
      </div>
    </Dialog>
  );
}
