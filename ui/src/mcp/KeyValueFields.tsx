import { Lock, LockOpen, Plus, X } from "lucide-react";
import type { ReactNode } from "react";

import { Button, IconButton } from "../components/Button";
import { Input } from "../components/Field";
import type { DraftPair } from "../engine/protocol";
import { useText } from "../i18n/text";

interface Props {
  label: string;
  add: string;
  example: string;
  value: DraftPair[];
  onChange: (pairs: DraftPair[]) => void;
}

/** Variables or headers, each of which can be kept secret. */
export function KeyValueFields({ label, add, example, value: pairs, onChange }: Props): ReactNode {
  const t = useText();
  return (
    <div className="field" role="group" aria-label={label}>
      <div className="row">
        <span className="strong grow">{label}</span>
        <Button
          look="quiet"
          small
          icon={Plus}
          onClick={() => onChange([...pairs, { name: "", value: "", secret: false }])}
        >
          {add}
        </Button>
      </div>
      {pairs.map((pair, index) => {
        const change = (part: Partial<DraftPair>): void =>
          onChange(pairs.with(index, { ...pair, ...part }));
        return (
          <div key={index} className="pair">
            <Input
              code
              autoFocus={pair.name === ""}
              aria-label={t.common.name}
              placeholder={example}
              value={pair.name}
              onChange={(name) => change({ name })}
            />
            <Input
              code
              type={pair.secret ? "password" : "text"}
              label={t.mcp.value}
              value={pair.value}
              onChange={(value) => change({ value })}
            />
            <IconButton
              icon={pair.secret ? Lock : LockOpen}
              label={t.mcp.secret}
              aria-pressed={pair.secret}
              onClick={() => change({ secret: !pair.secret })}
            />
            <IconButton
              icon={X}
              label={t.common.remove}
              onClick={() => onChange(pairs.toSpliced(index, 1))}
            />
          </div>
        );
      })}
      {pairs.length > 0 && <p className="hint">{t.mcp.secretHint}</p>}
    </div>
  );
}
