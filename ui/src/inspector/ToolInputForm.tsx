import { Play } from "lucide-react";
import { type ReactNode, useState } from "react";

import { Payload } from "../chat/Payload";
import { Button } from "../components/Button";
import { Segments } from "../components/Select";
import type { Field, ToolDetail, ToolInput } from "../engine/protocol";
import { SchemaForm } from "../forms/SchemaForm";
import { EMPTY_FORM } from "../forms/values";
import { useText } from "../i18n/text";

interface Props {
  detail: ToolDetail;
  running: boolean;
  onRun: (input: ToolInput) => Promise<void>;
}

export function ToolInputForm({ detail, running, onRun }: Props): ReactNode {
  const t = useText();
  const [mode, setMode] = useState<ToolInput["kind"] | "schema">("form");
  const [entered, setEntered] = useState(EMPTY_FORM);
  const [raw, setRaw] = useState(EMPTY_FORM);
  const modes = [
    { value: "form", label: t.mcp.form },
    { value: "json", label: "JSON" },
    { value: "schema", label: t.inspector.schema },
  ] as const;
  const whole: Field = {
    name: "arguments",
    title: t.chat.arguments,
    description: "",
    required: false,
    kind: { type: "json" },
    default: "{}",
  };
  const actions = (busy: boolean): ReactNode => (
    <>
      <span className="hint grow">{t.inspector.real}</span>
      <Button type="submit" look="primary" icon={Play} busy={busy} disabled={running}>
        {t.inspector.run}
      </Button>
    </>
  );
  return (
    <>
      <Segments label={t.mcp.editAs} value={mode} options={modes} onChange={setMode} />
      {mode === "form" && detail.fields.length === 0 && (
        <p className="muted">{t.inspector.noArguments}</p>
      )}
      {mode === "form" && (
        <SchemaForm
          fields={detail.fields}
          entered={entered}
          onChange={setEntered}
          onSubmit={(values) => onRun({ kind: "form", values })}
        >
          {actions}
        </SchemaForm>
      )}
      {mode === "json" && (
        <SchemaForm
          fields={[whole]}
          entered={raw}
          onChange={setRaw}
          onSubmit={(values) => onRun({ kind: "json", text: String(values.arguments) })}
        >
          {actions}
        </SchemaForm>
      )}
      {mode === "schema" && (
        <div className="framed">
          <Payload label={t.inspector.schema} text={detail.input_schema} />
        </div>
      )}
    </>
  );
}
