import type { ReactNode } from "react";

import { AreaField } from "../components/Field";
import { SwitchSetting } from "../components/Switch";
import type { SandboxDraft } from "../engine/protocol";
import { useText } from "../i18n/text";
import type { ServerFields } from "../mcp/form";

const NOTHING_LISTED: SandboxDraft = { read: [], write: [], network: true };

interface Props {
  fields: ServerFields;
  onChange: (fields: ServerFields) => void;
}

/** The part of a server's form that pins its tools and confines it. */
export function TrustFields({ fields, onChange }: Props): ReactNode {
  const t = useText();
  const { sandbox } = fields;
  const confine = (next: SandboxDraft | null): void => onChange({ ...fields, sandbox: next });
  return (
    <>
      <SwitchSetting
        label={t.trust.pin}
        hint={t.trust.pinHint}
        checked={fields.pin_tools ?? fields.trust === "untrusted"}
        onChange={(pin_tools) => onChange({ ...fields, pin_tools })}
      />
      {fields.transport === "stdio" && (
        <SwitchSetting
          label={t.trust.confine}
          hint={t.trust.sandboxHint}
          checked={sandbox !== null}
          onChange={(isOn) => confine(isOn ? NOTHING_LISTED : null)}
        />
      )}
      {fields.transport === "stdio" && sandbox && <Sandbox sandbox={sandbox} onChange={confine} />}
    </>
  );
}

interface SandboxProps {
  sandbox: SandboxDraft;
  onChange: (sandbox: SandboxDraft) => void;
}

function Sandbox({ sandbox, onChange }: SandboxProps): ReactNode {
  const t = useText();
  const paths = (key: "read" | "write", example: string): ReactNode => (
    <AreaField
      code
      label={t.trust.paths[key]}
      hint={t.trust.pathsHint}
      rows={Math.min(6, Math.max(2, sandbox[key].length))}
      placeholder={example}
      value={sandbox[key].join("\n")}
      onChange={(lines) => onChange({ ...sandbox, [key]: lines.split("\n") })}
    />
  );
  return (
    <div className="stack sandbox-fields" role="group" aria-label={t.trust.sandbox}>
      <div className="side-by-side">
        {paths("read", "~/notes")}
        {paths("write", "~/notes/out")}
      </div>
      <SwitchSetting
        label={t.trust.allowNetwork}
        hint={t.trust.allowNetworkHint}
        checked={sandbox.network}
        onChange={(network) => onChange({ ...sandbox, network })}
      />
    </div>
  );
}
