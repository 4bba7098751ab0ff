import type { ReactNode } from "react";

import { TextField } from "../components/Field";
import { SelectField } from "../components/Select";
import type { ProviderView } from "../engine/protocol";
import { useText } from "../i18n/text";
import { API_MODES } from "./choices";

export type Address = Pick<ProviderView, "base_url" | "api_mode">;

interface AddressProps {
  value: Address;
  onChange: (value: Address) => void;
  /** A field to show beside the API selector. */
  children?: ReactNode;
}

export function AddressFields({ value, onChange, children }: AddressProps): ReactNode {
  const t = useText();
  return (
    <>
      <TextField
        code
        label={t.models.address}
        placeholder="http://localhost:8000/v1"
        value={value.base_url}
        onChange={(base_url) => onChange({ ...value, base_url })}
      />
      <div className="side-by-side">
        <SelectField
          label="API"
          value={value.api_mode}
          options={API_MODES}
          onChange={(api_mode) => onChange({ ...value, api_mode })}
        />
        {children}
      </div>
    </>
  );
}

interface KeyProps {
  provider?: ProviderView;
  value: string;
  onChange: (value: string) => void;
}

export function KeyField({ provider, value, onChange }: KeyProps): ReactNode {
  const t = useText();
  const optional = provider?.needs_key ? "" : t.common.optional;
  return (
    <TextField
      type="password"
      label={t.models.key}
      hint={t.models.keyHint}
      placeholder={provider?.has_key ? t.models.keyKept : optional}
      value={value}
      onChange={onChange}
    />
  );
}
