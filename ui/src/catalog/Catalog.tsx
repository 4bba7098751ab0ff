import { SearchX } from "lucide-react";
import { type ReactNode, useState } from "react";

import { Button } from "../components/Button";
import { SearchField } from "../components/Field";
import { Await, Empty, Section } from "../components/Page";
import { search } from "../components/search";
import { catalog } from "../engine/commands";
import type { CatalogEntry } from "../engine/protocol";
import { useQuery } from "../engine/useQuery";
import { useText } from "../i18n/text";
import { ProblemNotes } from "../problems/ProblemNote";
import { CatalogRow } from "./CatalogRow";

const textsOf = (entry: CatalogEntry): string[] => [
  `${entry.title} ${entry.name}`,
  entry.description,
  ...entry.keywords,
  ...entry.applications,
];

export function Catalog({ onAddByHand }: { onAddByHand: () => void }): ReactNode {
  const t = useText();
  const view = useQuery(catalog.list, [], "servers_changed");
  const [query, setQuery] = useState("");
  return (
    <div className={query === "" ? "catalog" : "catalog searching"}>
      <Section
        title={t.catalog.title}
        actions={<SearchField label={t.catalog.search} value={query} onChange={setQuery} />}
      >
        <Await query={view}>
          {({ entries, problems }) => {
            const found = search(entries, query, textsOf);
            return (
              <>
                <ProblemNotes problems={problems} />
                {found.length === 0 ? (
                  <div className="card">
                    <Empty icon={SearchX} title={t.catalog.noMatch} body={t.catalog.noMatchBody}>
                      <Button onClick={onAddByHand}>{t.catalog.byHand}</Button>
                    </Empty>
                  </div>
                ) : (
                  <ul className="card">
                    {found.map((entry) => (
                      <CatalogRow key={entry.name} entry={entry} />
                    ))}
                  </ul>
                )}
              </>
            );
          }}
        </Await>
      </Section>
    </div>
  );
}
