import { Switch as Primitive } from "radix-ui";
import type { AriaAttributes, ReactNode } from "react";

import { Setting } from "./Field";

interface Props extends AriaAttributes {
  id?: string;
  label: string;
  checked: boolean;
  onChange: (checked: boolean) => void;
}

export function Switch({ label, checked, onChange, ...rest }: Props): ReactNode {
  return (
    <Primitive.Root
      {...rest}
      className="switch"
      aria-label={label}
      checked={checked}
      onCheckedChange={onChange}
    >
      <Primitive.Thumb />
    </Primitive.Root>
  );
}

export function SwitchSetting({ hint, ...control }: Props & { hint: string }): ReactNode {
  return (
    <Setting label={control.label} hint={hint}>
      <Switch {...control} />
    </Setting>
  );
}
