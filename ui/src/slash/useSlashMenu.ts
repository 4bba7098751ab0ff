import { type KeyboardEvent, useState } from "react";

import { chat } from "../engine/commands";
import type { PromptCommand } from "../engine/protocol";
import { useQuery } from "../engine/useQuery";
import { useText } from "../i18n/text";
import { prefetchedCommands } from "../shell/firstDraw";
import { type Completion, completionsOf } from "./completions";

export interface SlashMenuState {
  /** Empty while the menu is closed. */
  rows: Completion[];
  current: Completion | undefined;
  choose: (row: Completion) => void;
  /** Returns whether the menu handled the key. */
  handleKey: (event: KeyboardEvent) => boolean;
}

interface Actions {
  type: (text: string) => void;
  run: (row: Completion) => void;
}

const loadPrompts = async (wanted: boolean, folder: string): Promise<PromptCommand[]> =>
  wanted ? chat.prompts(folder) : [];

async function loadMentions(start: string, word: string, folder: string): Promise<Completion[]> {
  const found = word === "" ? [] : await chat.mentions(folder, word);
  return found.map(({ text, description }) => ({
    text: start + text,
    argument: "",
    description,
    mention: text,
  }));
}

export function useSlashMenu(text: string, folder: string, { type, run }: Actions): SlashMenuState {
  const t = useText();
  const commands = useQuery(chat.commands, [], [], prefetchedCommands()).value ?? [];
  const wanted = /^\/\S*$/.test(text);
  const prompts =
    useQuery(loadPrompts, [wanted, folder], wanted ? "servers_changed" : []).value ?? [];
  const [, word = ""] = /(?:^|\s)(@\S*)$/.exec(text.slice(-300)) ?? [];
  const start = word && text.slice(0, -word.length);
  const found = useQuery(loadMentions, [start, word, folder]).value ?? [];
  // What was found for an earlier text stays while the next search runs, as far as it still fits.
  const mentions = found.filter(
    (row) =>
      row.text === start + (row.mention ?? "") &&
      row.text !== text &&
      `${row.mention ?? ""} ${row.description}`.toLowerCase().includes(word.slice(1).toLowerCase()),
  );
  /** The row that the arrow keys have selected since the text last changed. */
  const [selection, setSelection] = useState<{ text: string; to: number | "closed" } | null>(null);
  if (selection && selection.text !== text) setSelection(null);

  // After `/goal ` no choice is the current one, so that Enter sends the command as it stands.
  const cursor = selection?.to ?? (text.endsWith(" ") ? -1 : 0);
  const rows =
    cursor === "closed" ? [] : word ? mentions : completionsOf(t, text, commands, prompts);
  const at = cursor === "closed" ? -1 : Math.min(cursor, rows.length - 1);
  const current = rows[at];

  const complete = (row: Completion): void =>
    type(row.argument || row.mention ? `${row.text} ` : row.text);
  const choose = (row: Completion): void =>
    row.argument || row.mention ? complete(row) : run(row);

  const handleKey = ({ key, shiftKey }: KeyboardEvent): boolean => {
    const [first] = rows;
    if (!first || shiftKey) return false;
    if (key === "ArrowDown") setSelection({ text, to: (at + 1) % rows.length });
    else if (key === "ArrowUp") setSelection({ text, to: (at > 0 ? at : rows.length) - 1 });
    else if (key === "Escape") setSelection({ text, to: "closed" });
    else if (key === "Tab" && (current?.text !== text || current.argument))
      complete(current ?? first);
    else if (key !== "Enter" || !current) return false;
    // A command that was typed in full runs at once, if its argument is optional.
    else if (current.text === text && current.argument.startsWith("[")) run(current);
    else choose(current);
    return true;
  };

  return { rows, current, choose, handleKey };
}
