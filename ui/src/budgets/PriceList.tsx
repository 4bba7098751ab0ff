import { Plus, SearchX, TriangleAlert } from "lucide-react";
import { type ReactNode, useId, useState } from "react";

import { Button } from "../components/Button";
import { FieldError, Input, SearchField } from "../components/Field";
import { Empty } from "../components/Page";
import { filterByText } from "../components/search";
import type { PriceDraft, ServerView } from "../engine/protocol";
import { useText } from "../i18n/text";
import { offersTools } from "../mcp/status";

/** Some servers have thousands of tools. */
const PAGE_SIZE = 100;
const MIN_TOOLS_FOR_FILTER = 10;

const free = (tool: string): PriceDraft => ({ tool, price: "", note: "" });

interface Props {
  server: ServerView;
  saved: PriceDraft[];
  /** The saved prices, with the user's unsaved edits. */
  prices: PriceDraft[];
  wrongTool?: string;
  onChange: (...rows: PriceDraft[]) => void;
}

/** Lists the server's tools, and any other name that has a price. Saved prices come first. */
export function PriceList({ server, saved, prices, wrongTool, onChange }: Props): ReactNode {
  const t = useText();
  const [filter, setFilter] = useState("");
  const [limit, setLimit] = useState(PAGE_SIZE);
  const offered = new Map(server.tools.map((tool) => [tool.name, tool]));
  const typed = new Map(prices.map((row) => [row.tool, row]));
  const own = server.tools.filter(({ utility }) => !utility).map(({ name }) => name);
  const names = [...new Set([...saved.map(({ tool }) => tool), ...own, ...typed.keys()])];
  const found = filterByText(names, filter, (name) => name);
  const shown = new Set(found.slice(0, limit));
  if (wrongTool !== undefined) shown.add(wrongTool);
  const listed = offered.size > 0 || offersTools(server);

  const unknownToolWarning = (row: PriceDraft): ReactNode => {
    const warning = server.warnings
      .filter((problem) => problem.code === "tool_not_offered")
      .find(({ key, tool }) => tool === row.tool && key.includes("tool_costs"));
    const suggestion = warning?.suggestion;
    return (
      <div className="row stray">
        <TriangleAlert />
        <span className="grow">{t.budgets.notOffered}</span>
        {suggestion && (
          <Button small onClick={() => onChange(free(row.tool), { ...row, tool: suggestion })}>
            {t.budgets.moveTo(suggestion)}
          </Button>
        )}
        <Button small onClick={() => onChange(free(row.tool))}>
          {t.common.remove}
        </Button>
      </div>
    );
  };

  return (
    <div className="stack section" role="group" aria-label={t.budgets.prices}>
      <div className="row">
        <div className="grow">
          <p className="strong">{t.budgets.prices}</p>
          <p className="hint">{t.budgets.pricesHint}</p>
        </div>
        {names.length >= MIN_TOOLS_FOR_FILTER && (
          <SearchField label={t.mcp.filter} value={filter} onChange={setFilter} />
        )}
      </div>
      {shown.size > 0 && (
        <ul className="card">
          {[...shown].map((name) => {
            const row = typed.get(name) ?? free(name);
            const unknown = listed && !offered.has(name);
            return (
              <PriceRow
                key={name}
                row={row}
                about={offered.get(name)?.description}
                wrong={name === wrongTool}
                willBeRemoved={unknown && row.price === ""}
                onChange={onChange}
              >
                {unknown && row.price !== "" && unknownToolWarning(row)}
              </PriceRow>
            );
          })}
        </ul>
      )}
      {shown.size === 0 && listed && (
        <Empty icon={SearchX} title={filter.trim() ? t.mcp.noMatch : t.mcp.noTools} />
      )}
      {found.length > limit && (
        <Button onClick={() => setLimit(limit + PAGE_SIZE)}>{t.mcp.moreTools}</Button>
      )}
      {!listed && <AddToolByName onAdd={(name) => onChange(typed.get(name) ?? free(name))} />}
    </div>
  );
}

interface RowProps {
  row: PriceDraft;
  about?: string;
  wrong: boolean;
  /** Saving will remove this row. */
  willBeRemoved: boolean;
  onChange: (row: PriceDraft) => void;
  children: ReactNode;
}

function PriceRow({ row, about, wrong, willBeRemoved, onChange, children }: RowProps): ReactNode {
  const t = useText();
  const errorId = useId();
  return (
    <li className={willBeRemoved ? "price-row leaving" : "price-row"} aria-label={row.tool}>
      <div>
        <p className="mono strong truncate" title={row.tool}>
          {row.tool}
        </p>
        {about && <p className="hint truncate">{about}</p>}
      </div>
      <Input
        aria-label={t.budgets.priceOf(row.tool)}
        aria-invalid={wrong}
        aria-describedby={wrong ? errorId : undefined}
        placeholder={t.budgets.free}
        value={row.price}
        onChange={(price) => onChange({ ...row, price })}
      />
      <Input
        aria-label={t.budgets.noteOf(row.tool)}
        placeholder={t.budgets.note}
        // A note is saved only with a price.
        disabled={row.price === ""}
        value={row.note}
        onChange={(note) => onChange({ ...row, note })}
      />
      {wrong && <FieldError id={errorId} text={t.budgets.invalid.price} />}
      {children}
    </li>
  );
}

function AddToolByName({ onAdd }: { onAdd: (tool: string) => void }): ReactNode {
  const t = useText();
  const [name, setName] = useState("");
  const add = (): void => {
    if (name.trim() !== "") onAdd(name.trim());
    setName("");
  };
  return (
    <>
      <p className="hint">{t.budgets.notListed}</p>
      <div className="row">
        <Input code label={t.budgets.toolName} value={name} onChange={setName} onEnter={add} />
        <Button icon={Plus} disabled={name.trim() === ""} onClick={add}>
          {t.budgets.addTool}
        </Button>
      </div>
    </>
  );
}
