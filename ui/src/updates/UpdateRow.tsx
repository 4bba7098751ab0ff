import { CircleArrowDown } from "lucide-react";
import type { ReactNode } from "react";

import { useText } from "../i18n/text";
import { openUpdate, useUpdate } from "./state";

/** Shown in the sidebar once a newer version is known. */
export function UpdateRow(): ReactNode {
  const words = useText().updates;
  const { offer, step } = useUpdate();
  if (!offer) return null;
  const labels: Partial<Record<typeof step.name, string>> = {
    downloading: words.downloading,
    downloaded: words.restartToUpdate,
    interrupting: words.restartToUpdate,
    failed: words.failed,
  };
  return (
    <button className="row nav-row" aria-haspopup="dialog" onClick={openUpdate}>
      <CircleArrowDown />
      <span className="truncate grow">{labels[step.name] ?? words.available}</span>{" "}
      <span className="badge accent numeric update-badge">
        {step.name === "downloading" ? `${step.percent}%` : offer.version}
      </span>
    </button>
  );
}
