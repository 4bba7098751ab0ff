import { Command } from "cmdk";
import { Check, Search } from "lucide-react";
import { type ReactNode, useState } from "react";

import { announceActiveOption } from "../components/activeOption";
import { Working } from "../components/Spinner";
import type { ListedModel } from "../engine/protocol";
import type { Loaded } from "../engine/useQuery";
import { formatCount } from "../i18n/format";
import { useText } from "../i18n/text";

interface Props {
  listed: Loaded<ListedModel[]>;
  chosen: string | null;
  onChoose: (id: string) => void;
}

/** A searchable list that also takes an id which is not on it. */
export function ModelList({ listed, chosen, onChoose }: Props): ReactNode {
  const t = useText();
  const [search, setSearch] = useState("");
  const typed = search.trim();
  const words = typed.toLowerCase().split(/\s+/);
  const all = listed.value ?? [];
  const found = all.filter(({ id }) => words.every((word) => id.toLowerCase().includes(word)));

  const item = (id: string, content: ReactNode): ReactNode => (
    <Command.Item key={id} className="menu-item" value={id} onSelect={() => onChoose(id)}>
      {content}
      <span className="model-check">{id === chosen && <Check />}</span>
    </Command.Item>
  );

  return (
    <Command
      ref={announceActiveOption}
      className="card model-list"
      label={t.models.search}
      shouldFilter={false}
    >
      <div className="search">
        <Search />
        <Command.Input
          className="input"
          autoFocus
          placeholder={t.models.search}
          value={search}
          onValueChange={setSearch}
        />
      </div>
      <Command.List label={t.settings.models}>
        {found.map(({ id, context_length, takes_tools }) =>
          item(
            id,
            <>
              <span className="truncate grow">{id}</span>{" "}
              {takes_tools === false && <span className="badge">{t.models.noTools}</span>}
              {context_length !== null && (
                <span className="hint numeric">
                  {t.common.tokens(formatCount(t, context_length))}
                </span>
              )}
            </>,
          ),
        )}
        {typed !== "" &&
          !all.some(({ id }) => id === typed) &&
          item(typed, <span className="truncate grow">{t.models.useTyped(typed)}</span>)}
      </Command.List>
      {listed.state === "loading" && <Working label={t.models.listing} />}
      {listed.state !== "loading" && all.length === 0 && typed === "" && (
        <p className="muted">{t.models.noneListed}</p>
      )}
    </Command>
  );
}
