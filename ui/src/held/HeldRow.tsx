import { FileClock } from "lucide-react";
import type { ReactNode } from "react";

import { held } from "../engine/commands";
import { useQuery } from "../engine/useQuery";
import { useText } from "../i18n/text";
import { showHeld } from "./dialogState";

/** Shown in the sidebar while a change waits for approval. */
export function HeldRow(): ReactNode {
  const t = useText();
  const count = useQuery(held.list, [], "held_changed").value?.length ?? 0;
  if (count === 0) return null;
  return (
    <button className="row nav-row" aria-haspopup="dialog" onClick={() => showHeld(true)}>
      <FileClock />
      <span className="truncate grow">{t.held.title}</span>{" "}
      <span className="badge warning numeric">{count}</span>
    </button>
  );
}
