import { Import, Plug, Plus, RefreshCw } from "lucide-react";
import { type ReactNode, useState } from "react";

import { Catalog } from "../catalog/Catalog";
import { Button, IconButton } from "../components/Button";
import { Await, Empty, Section } from "../components/Page";
import { mcp } from "../engine/commands";
import type { ImportSource, ReloadReport } from "../engine/protocol";
import { useQuery } from "../engine/useQuery";
import { useTask } from "../engine/useTask";
import { useText } from "../i18n/text";
import { ImportDialog } from "../imports/ImportDialog";
import { ImportOffers } from "../imports/ImportOffers";
import { ProblemNote, ProblemNotes } from "../problems/ProblemNote";
import { useSettings } from "../settings/context";
import { AddServer } from "./AddServer";
import { ReloadNote } from "./ReloadNote";
import { ServerRow } from "./ServerRow";
import { WaitingChanges } from "./WaitingChanges";

export function McpTab(): ReactNode {
  const t = useText();
  const { config_warnings } = useSettings();
  const list = useQuery(mcp.list, [], "servers_changed");
  const reload = useTask<ReloadReport>();
  const [adding, setAdding] = useState(false);
  const [importing, setImporting] = useState<{ source?: ImportSource } | null>(null);
  const add = (): void => setAdding(true);
  const reloading = reload.state === "running";
  const startReload = (): void => reload.run(mcp.reload);

  const actions = (
    <>
      <IconButton icon={RefreshCw} label={t.mcp.reloadAll} busy={reloading} onClick={startReload} />
      <Button icon={Import} onClick={() => setImporting({})}>
        {t.imports.open}
      </Button>
      <Button look="primary" icon={Plus} onClick={add}>
        {t.mcp.add}
      </Button>
    </>
  );
  return (
    <>
      <Section title={t.mcp.servers} actions={actions}>
        <ProblemNotes problems={config_warnings} inConfig />
        {reload.state === "done" && <ReloadNote report={reload.value} onDismiss={reload.reset} />}
        {reload.state === "failed" && (
          <ProblemNote problem={reload.failure} onDismiss={reload.reset} />
        )}
        <Await query={list}>
          {({ servers, waiting_for_reload }) => (
            <>
              <WaitingChanges names={waiting_for_reload} busy={reloading} onReload={startReload} />
              {servers.length === 0 ? (
                <div className="card">
                  <Empty icon={Plug} title={t.mcp.none} body={t.mcp.noneBody}>
                    <Button onClick={add}>{t.mcp.addFirst}</Button>
                  </Empty>
                  <ImportOffers onReview={(source) => setImporting({ source })} />
                </div>
              ) : (
                <ul className="card">
                  {servers.map((server) => (
                    <ServerRow key={server.name} server={server} />
                  ))}
                </ul>
              )}
            </>
          )}
        </Await>
      </Section>
      {list.state !== "loading" && <Catalog onAddByHand={add} />}
      {importing && <ImportDialog {...importing} onClose={() => setImporting(null)} />}
      {adding && <AddServer onClose={() => setAdding(false)} />}
    </>
  );
}
