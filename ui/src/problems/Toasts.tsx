import type { ReactNode } from "react";

import { useRadix } from "../components/popup";
import { useText } from "../i18n/text";
import { useIsDrawn } from "../shell/firstDraw";
import { ProblemNote } from "./ProblemNote";
import { useToastFailure } from "./report";

const dismiss = (): void => useToastFailure.setState({ failure: null });

export function Toasts(): ReactNode {
  const t = useText();
  const { failure } = useToastFailure();
  // It is loaded for everything else that opens over the page, too.
  const Toast = useRadix(useIsDrawn() || failure !== null)?.Toast;
  if (!Toast) return null;
  return (
    <Toast.Provider duration={12_000} label={t.shell.notification}>
      {failure && (
        <Toast.Root key={JSON.stringify(failure)} className="toast" open onOpenChange={dismiss}>
          <ProblemNote problem={failure} onDismiss={dismiss} />
        </Toast.Root>
      )}
      <Toast.Viewport className="toasts" label={t.shell.notification} />
    </Toast.Provider>
  );
}
