import { Plug, Settings, ToggleLeft, ToggleRight, Wrench } from "lucide-react";
import { type ReactNode, useState } from "react";

import { Dropdown, MenuCheckbox, MenuItem, MenuSeparator } from "../components/Menu";
import { chat } from "../engine/commands";
import type { ChatOptions, ToolCost } from "../engine/protocol";
import { useQuery } from "../engine/useQuery";
import { formatCount } from "../i18n/format";
import { useText } from "../i18n/text";
import { ProblemNote } from "../problems/ProblemNote";
import { runWithToast } from "../problems/report";
import { navigate } from "../shell/route";

interface Props {
  options: ChatOptions;
  onChange: (options: ChatOptions) => Promise<void>;
}

/** Shows the tokens that tools add to each request, and switches servers off for this chat. */
export function ToolsPicker({ options, onChange }: Props): ReactNode {
  const t = useText();
  const cost = useQuery(chat.toolCost, [options], ["servers_changed", "settings_changed"]);
  // While the menu is open, a click builds on the one before, which may not be saved yet.
  const [chosen, setChosen] = useState<string[] | null>(null);
  const off = chosen ?? options.servers_off;
  const choose = (servers_off: string[]): void => {
    setChosen(servers_off);
    runWithToast(
      onChange({ ...options, servers_off }).catch((thrown: unknown) => {
        setChosen(null);
        throw thrown;
      }),
    );
  };

  const known = cost.value;
  const tokens = known && formatCount(t, known.tokens);
  const offCount = known?.servers.filter(({ name }) => off.includes(name)).length ?? 0;
  const shown = [t.mcp.tools, offCount > 0 && t.chatTools.off(offCount)].filter(Boolean);
  const name = [tokens ? t.chatTools.button(tokens) : t.chatTools.title, ...shown.slice(1)];
  const children = <span className="truncate numeric">{shown.join(" · ")}</span>;
  return (
    <Dropdown
      button={{ icon: Wrench, "aria-label": name.join(", "), children }}
      className="tools-menu"
      side="top"
      onClose={() => setChosen(null)}
    >
      {cost.state === "loading" && <p className="menu-label">{t.common.loading}</p>}
      {cost.state === "failed" && <ProblemNote problem={cost.failure} onRetry={cost.reload} />}
      {known && <Costs cost={known} off={off} onChoose={choose} />}
      <MenuItem
        icon={Settings}
        label={t.chatTools.manage}
        onSelect={() => navigate({ screen: "servers" })}
      />
    </Dropdown>
  );
}

interface CostsProps {
  cost: ToolCost;
  off: string[];
  onChoose: (off: string[]) => void;
}

function Costs({ cost, off, onChoose }: CostsProps): ReactNode {
  const t = useText();
  const names = cost.servers.map(({ name }) => name);
  const anyOff = names.some((name) => off.includes(name));
  const stayOpen = (event: Event): void => event.preventDefault();
  const figures = (tools: number, tokens: number): ReactNode => (
    <span className="hint numeric fixed">
      {tools > 0
        ? t.chatTools.cost(tools, t.common.tokens(formatCount(t, tokens)))
        : t.chatTools.noTools}
    </span>
  );
  return (
    <>
      <div className="tools-total" role="group" aria-live="polite">
        <p className="strong">{t.chatTools.perRequest(formatCount(t, cost.tokens))}</p>
        {cost.tokens_without_search !== null && (
          <p className="hint">
            {t.chatTools.searching(formatCount(t, cost.tokens_without_search))}
          </p>
        )}
      </div>
      <div className="menu-item">
        <Wrench />
        <span className="grow">{t.chatTools.builtIn}</span>
        {figures(cost.built_in_tools, cost.built_in_tokens)}
      </div>
      <MenuSeparator />
      <div className="menu-label">
        {names.length > 0 ? t.chatTools.thisChatOnly : t.chatTools.noServers}
      </div>
      <div role="group" className="tools-servers">
        {cost.servers.map(({ name, tools, tokens }) => (
          <MenuCheckbox
            key={name}
            textValue={name}
            checked={!off.includes(name)}
            onSelect={stayOpen}
            onCheckedChange={(on) =>
              onChoose(on ? off.filter((it) => it !== name) : [...off, name])
            }
          >
            <Plug />
            <span className="grow truncate">{name}</span> {figures(tools, tokens)}
            <span className="switch" aria-hidden aria-checked={!off.includes(name)}>
              <span />
            </span>
          </MenuCheckbox>
        ))}
      </div>
      <MenuSeparator />
      {names.length > 1 && (
        <MenuItem
          icon={anyOff ? ToggleRight : ToggleLeft}
          label={anyOff ? t.chatTools.allOn : t.chatTools.allOff}
          onSelect={(event) => {
            stayOpen(event);
            onChoose(anyOff ? [] : names);
          }}
        />
      )}
    </>
  );
}
