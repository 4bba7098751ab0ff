import { ArrowDownLeft, ArrowLeftRight, ArrowUpRight, ChevronRight } from "lucide-react";
import { Collapsible } from "radix-ui";
import { memo, type ReactNode, useState } from "react";

import { Payload } from "../chat/Payload";
import { CopyButton } from "../components/CopyButton";
import { SearchField } from "../components/Field";
import { Await, Empty } from "../components/Page";
import { filterByText } from "../components/search";
import { useFollowEnd } from "../components/useFollowEnd";
import { inspector } from "../engine/commands";
import type { Event, TrafficEntry } from "../engine/protocol";
import { useQuery } from "../engine/useQuery";
import { useText } from "../i18n/text";

export function Traffic({ name }: { name: string }): ReactNode {
  const t = useText();
  const isStale = (event: Event): boolean =>
    event.kind === "server_traffic_changed" && event.server === name;
  const traffic = useQuery(inspector.traffic, [name], isStale);
  const empty = (
    <Empty icon={ArrowLeftRight} title={t.inspector.noTraffic} body={t.inspector.noTrafficBody} />
  );
  return (
    <Await query={traffic} empty={empty}>
      {(entries) => <Entries entries={entries} />}
    </Await>
  );
}

function Entries({ entries }: { entries: TrafficEntry[] }): ReactNode {
  const t = useText();
  const { attach } = useFollowEnd();
  const [filter, setFilter] = useState("");
  const found = filterByText(entries, filter, ({ summary, json }) => `${summary} ${json}`);
  return (
    <div className="stack">
      <SearchField label={t.inspector.filterTraffic} value={filter} onChange={setFilter} />
      <div className="code-block">
        <div className="code-bar">
          {t.mcp.logLive}
          <CopyButton
            text={found.map(({ json }) => json).join("\n")}
            label={t.inspector.copyTraffic}
          />
        </div>
        <div className="traffic" ref={attach} role="log" aria-label={t.inspector.traffic}>
          <div>
            {found.map((entry) => (
              <Entry key={entry.number} {...entry} />
            ))}
          </div>
        </div>
      </div>
    </div>
  );
}

function bringIntoView(opened: HTMLElement | null): void {
  opened?.scrollIntoView({ block: "nearest" });
}

const Entry = memo(function Entry({ at, direction, summary, json }: TrafficEntry): ReactNode {
  const t = useText();
  const Arrow = direction === "sent" ? ArrowUpRight : ArrowDownLeft;
  return (
    <Collapsible.Root className={`traffic-entry ${direction}`}>
      <Collapsible.Trigger className="row mono">
        <ChevronRight className="chevron" />
        <span className="faint fixed">
          {new Date(at).toLocaleTimeString(t.locale, { timeStyle: "medium", hourCycle: "h23" })}
        </span>
        <Arrow className="arrow" role="img" aria-label={t.inspector[direction]} />
        <span className="truncate">{summary}</span>
      </Collapsible.Trigger>
      <Collapsible.Content>
        <div ref={bringIntoView}>
          <Payload label={t.inspector[direction]} text={json} />
        </div>
      </Collapsible.Content>
    </Collapsible.Root>
  );
});
