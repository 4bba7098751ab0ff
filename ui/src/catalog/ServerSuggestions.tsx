import { Plus, X } from "lucide-react";
import { type MouseEvent, type ReactNode, useEffect, useState } from "react";

import { catalog } from "../engine/commands";
import type { Suggestion } from "../engine/protocol";
import { useQuery } from "../engine/useQuery";
import { useText } from "../i18n/text";
import { runWithToast } from "../problems/report";
import { openSuggestedCard } from "../setup/openSetupCard";

/** Long enough that nothing is suggested for "git" while the user is typing "github". */
const DEBOUNCE_MS = 200;

const suggest = async (draft: string): Promise<Suggestion[]> =>
  draft === "" ? [] : catalog.suggest(draft);

function useSuggestions(draft: string): Suggestion[] {
  const [settled, setSettled] = useState(draft);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(draft), DEBOUNCE_MS);
    return () => clearTimeout(timer);
  }, [draft]);
  const query = useQuery(suggest, [settled], "servers_changed");
  // Suggestions are optional, so a failure is not shown.
  return query.state === "ready" && draft !== "" ? query.value : [];
}

/** The card returns the focus to where it was, and the suggestion will be gone by then. */
function focusOwnComposer(event: MouseEvent): void {
  event.currentTarget.closest(".composer")?.querySelector("textarea")?.focus();
}

/** Suggests the servers that the draft mentions. The row stays when empty, for screen readers. */
export function ServerSuggestions({ draft }: { draft: string }): ReactNode {
  const t = useText();
  const [dismissed, setDismissed] = useState<string[]>([]);
  const shown = useSuggestions(draft).filter(({ name }) => !dismissed.includes(name));
  const dismiss = (name: string): Promise<void> =>
    catalog.dismiss(name).then(() => setDismissed((names) => [...names, name]));
  return (
    <div className="pills" role="group" aria-label={t.catalog.suggestions} aria-live="polite">
      {shown.map(({ name, title }) => (
        <span key={name} className="pill" onMouseDown={(event) => event.preventDefault()}>
          <button
            type="button"
            onClick={(event) => {
              focusOwnComposer(event);
              runWithToast(openSuggestedCard(name));
            }}
          >
            <Plus />
            <span className="truncate">{t.catalog.addNamed(title)}</span>
          </button>
          <button
            data-tooltip={t.catalog.dismiss(title)}
            type="button"
            aria-label={t.catalog.dismiss(title)}
            onClick={(event) => {
              focusOwnComposer(event);
              runWithToast(dismiss(name));
            }}
          >
            <X />
          </button>
        </span>
      ))}
    </div>
  );
}
