import { Toast } from "radix-ui";
import type { ReactNode } from "react";

import { useText } from "../i18n/text";
import { ProblemNote } from "./ProblemNote";
import { useToastFailure } from "./report";

const dismiss = (): void => useToastFailure.setState({ failure: null });

export function Toasts(): ReactNode {
  const t = useText();
  const { failure } = useToastFailure();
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
