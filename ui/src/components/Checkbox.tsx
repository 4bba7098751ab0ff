import { Check } from "lucide-react";
import { Checkbox as Primitive } from "radix-ui";
import type { ReactNode } from "react";

interface Props {
  /** The accessible name, if `children` hold more than a name. */
  label?: string;
  checked: boolean;
  onChange: (checked: boolean) => void;
  children: ReactNode;
}

export function Checkbox({ label, checked, onChange, children }: Props): ReactNode {
  return (
    <Primitive.Root
      className="row checkbox"
      aria-label={label}
      checked={checked}
      onCheckedChange={(next) => onChange(next === true)}
    >
      <span className="tick">
        <Check />
      </span>
      {children}
    </Primitive.Root>
  );
}
