import { Play, SearchX, Wrench } from "lucide-react";
import { type ReactNode, useState } from "react";

import { formatAmount, isZero } from "../budgets/amounts";
import { DEFAULT_UNIT, useSavedBudget } from "../budgets/useSavedBudget";
import { Button, IconButton } from "../components/Button";
import { SearchField } from "../components/Field";
import { Empty } from "../components/Page";
import { filterByText } from "../components/search";
import { Segments } from "../components/Select";
import { mcp } from "../engine/commands";
import type { BudgetDraft, Permission, ServerView, ToolView } from "../engine/protocol";
import { formatCount } from "../i18n/format";
import { useText } from "../i18n/text";
import { runWithToast } from "../problems/report";
import { ServerCost } from "./ServerState";
import { offersTools, permissionOf } from "./status";

/** Some servers have thousands of tools. */
const PAGE_SIZE = 200;

const PERMISSIONS = ["allow", "ask", "off"] as const;

function priceOf({ prices, unit }: BudgetDraft, name: string): string | undefined {
  const price = prices.find(({ tool }) => tool === name)?.price;
  return price === undefined || isZero(price)
    ? undefined
    : formatAmount(price, unit || DEFAULT_UNIT);
}

interface Props {
  server: ServerView;
  onInspect: (tool: string) => void;
}

export function ServerTools({ server, onInspect }: Props): ReactNode {
  const t = useText();
  const [filter, setFilter] = useState("");
  const [limit, setLimit] = useState(PAGE_SIZE);
  const budget = useSavedBudget(server.name);
  if (server.tools.length === 0) {
    const body = offersTools(server) ? t.mcp.offersNoTools : t.mcp.toolsLater;
    return <Empty icon={Wrench} title={t.mcp.noTools} body={body} />;
  }

  const found = filterByText(server.tools, filter, (tool) => `${tool.name} ${tool.description}`);
  const choice = (label: string, tools: ToolView[]): ReactNode => {
    const names = tools.map(({ name }) => name);
    return (
      <Segments<Permission | undefined>
        small
        label={label}
        value={PERMISSIONS.find((each) => tools.every((tool) => permissionOf(tool) === each))}
        options={PERMISSIONS.map((value) => ({ value, label: t.approvals.permissions[value] }))}
        onChange={(value) => value && runWithToast(mcp.setPermission(server.name, names, value))}
      />
    );
  };
  const all = filter.trim() === "" ? t.approvals.allTools : t.approvals.foundTools;

  return (
    <div className="stack">
      <div className="row">
        <div className="grow">
          <SearchField label={t.mcp.filter} value={filter} onChange={setFilter} />
        </div>
        <ServerCost server={server} />
      </div>
      {found.length === 0 ? (
        <Empty icon={SearchX} title={t.mcp.noMatch} />
      ) : (
        <ul className="card">
          <li className="setting card-head">
            <span className="muted strong grow">{all}</span>
            {choice(all, found)}
          </li>
          {found.slice(0, limit).map((tool) => (
            <Tool
              key={tool.name}
              tool={tool}
              onInspect={() => onInspect(tool.name)}
              price={budget.value && priceOf(budget.value, tool.name)}
            >
              {choice(t.approvals.permissionOf(tool.name), [tool])}
            </Tool>
          ))}
        </ul>
      )}
      {found.length > limit && (
        <Button onClick={() => setLimit(limit + PAGE_SIZE)}>{t.mcp.moreTools}</Button>
      )}
    </div>
  );
}

export function ToolBadges({ tool }: { tool: ToolView }): ReactNode {
  const t = useText();
  return (
    <>
      {tool.withheld && <span className="badge warning">{t.trust.withheld}</span>}
      {tool.read_only && <span className="badge">{t.mcp.readOnly}</span>}
      {tool.destructive && <span className="badge">{t.mcp.destructive}</span>}
      {tool.utility && <span className="badge accent">{t.mcp.utility}</span>}
    </>
  );
}

interface ToolProps {
  tool: ToolView;
  onInspect: () => void;
  price?: string;
  children: ReactNode;
}

function Tool({ tool, onInspect, price, children }: ToolProps): ReactNode {
  const t = useText();
  const [whole, setWhole] = useState(false);
  return (
    <li className="setting tool">
      <button className="grow" aria-expanded={whole} onClick={() => setWhole(!whole)}>
        <span className="row">
          <span className="mono strong truncate">{tool.name}</span>
          <ToolBadges tool={tool} />
          {price && <span className="badge accent numeric">{price}</span>}
        </span>
        <span className={whole ? "hint as-typed" : "hint truncate"}>{tool.description}</span>
        {whole && <span className="hint mono">{tool.model_name}</span>}
      </button>
      <span className="hint numeric fixed">{t.common.tokens(formatCount(t, tool.tokens))}</span>
      <IconButton small icon={Play} label={t.inspector.inspect(tool.name)} onClick={onInspect} />
      {children}
    </li>
  );
}
