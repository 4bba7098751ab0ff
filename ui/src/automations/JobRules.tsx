import { type ReactNode, useState } from "react";

import { Checkbox } from "../components/Checkbox";
import { AreaField, TextField } from "../components/Field";
import { mcp } from "../engine/commands";
import type { RunRules } from "../engine/protocol";
import { useQuery } from "../engine/useQuery";
import { useText } from "../i18n/text";

interface Props {
  rules: RunRules;
  onChange: (rules: RunRules) => void;
}

/** What a job's runs may use, where that differs from the config. */
export function JobRules({ rules, onChange }: Props): ReactNode {
  const { automations: words } = useText();
  const known = useQuery(mcp.list, [], "servers_changed").value?.servers.map((it) => it.name) ?? [];
  const change = (changes: Partial<RunRules>): void => onChange({ ...rules, ...changes });
  const { servers } = rules;
  // A server that has left the config stays in view, so that it can be taken off the job.
  const [named] = useState(servers ?? []);
  const names = [...new Set([...known, ...named])];
  return (
    <>
      {names.length > 0 && (
        <div className="field job-servers" role="group" aria-label={words.servers}>
          <span className="strong">{words.servers}</span>
          <Checkbox
            checked={servers === null}
            onChange={(all) => change({ servers: all ? null : known })}
          >
            {words.allServers}
          </Checkbox>
          {servers &&
            names.map((name) => (
              <Checkbox
                key={name}
                checked={servers.includes(name)}
                onChange={(isOn) =>
                  change({
                    servers: isOn ? [...servers, name] : servers.filter((it) => it !== name),
                  })
                }
              >
                {name}
              </Checkbox>
            ))}
        </div>
      )}
      <AreaField
        code
        rows={2}
        label={words.commands}
        hint={words.commandsHint}
        placeholder="git pull *"
        value={rules.allowed_commands.join("\n")}
        onChange={(text) => change({ allowed_commands: text.split("\n") })}
      />
      <div className="job-fields">
        <LimitField
          label={words.costLimit}
          value={rules.cost_limit}
          onChange={(cost_limit) => change({ cost_limit })}
        />
        <LimitField
          label={words.spendLimit}
          value={rules.spend_limit}
          onChange={(spend_limit) => change({ spend_limit })}
        />
      </div>
    </>
  );
}

interface LimitProps {
  label: string;
  value: string | null;
  onChange: (value: string | null) => void;
}

function LimitField({ label, value, onChange }: LimitProps): ReactNode {
  const { automations: words } = useText();
  const [typed, setTyped] = useState(value ?? "");
  return (
    <TextField
      label={label}
      placeholder={words.asConfigured}
      inputMode="decimal"
      value={typed}
      onChange={(text) => {
        // An input method gives wide digits, and many keyboards a decimal comma.
        const plain = text.normalize("NFKC").replace(/[,。]/, ".");
        if (!/^\d{0,12}(\.\d{0,9})?$/.test(plain)) return;
        setTyped(plain);
        onChange(plain === "" ? null : `0${plain}`.replace(/\.$/, ""));
      }}
    />
  );
}
