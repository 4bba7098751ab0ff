import { type ReactNode, useState } from "react";

import { Await } from "../components/Page";
import { mcp } from "../engine/commands";
import { useQuery } from "../engine/useQuery";
import { navigate } from "../shell/route";
import { setEntryEdits, UNTOUCHED, useEntryEdits } from "./edits";
import { type SavedEntry, ServerEditor } from "./ServerEditor";

async function readEntry(name: string): Promise<SavedEntry> {
  // An entry that is too broken for the form can still be fixed as text.
  const [draft, text] = await Promise.all([mcp.draft(name).catch(() => null), mcp.text(name)]);
  return { name, draft, text };
}

export function ServerSettings({ name }: { name: string }): ReactNode {
  const [justSaved, setJustSaved] = useState(false);
  const edits = useEntryEdits(name);
  const entry = useQuery(readEntry, [name], "servers_changed");
  const onSaved = ([savedAs = name]: string[]): void => {
    navigate({ screen: "server", name: savedAs, tab: "settings" });
    setJustSaved(true);
    // Reload the editor from the file, so that no typed secret stays in the page.
    setEntryEdits(name, UNTOUCHED);
    entry.reload();
  };
  return (
    <Await query={entry}>
      {(saved) => (
        <ServerEditor
          saved={saved}
          justSaved={justSaved}
          edits={edits}
          onEdit={(next) => setEntryEdits(name, next)}
          onSaved={onSaved}
        />
      )}
    </Await>
  );
}
