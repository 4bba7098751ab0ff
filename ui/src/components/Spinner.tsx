import { LoaderCircle } from "lucide-react";
import type { ReactNode } from "react";

export function Spinner(): ReactNode {
  return (
    <span className="spinner">
      <LoaderCircle />
    </span>
  );
}

/** A spinner with a label. `children` is the button that cancels the work. */
export function Working({ label, children }: { label: string; children?: ReactNode }): ReactNode {
  return (
    <div className="row working">
      <Spinner />
      <span role="status">{label}</span>
      {children}
    </div>
  );
}
