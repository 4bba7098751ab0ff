import { ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";

import type { Ask, RunningCall } from "../engine/protocol";
import { useText } from "../i18n/text";
import { useSettings } from "../settings/context";
import type { Call } from "./entries";
import { stateOf, ToolRow } from "./ToolRow";

interface Props {
  calls: Call[];
  marked?: Call;
  /** Both are missing while no turn runs. */
  running?: RunningCall[];
  asks?: Ask[];
}

/** Consecutive tool calls, in as much detail as the user has chosen. */
export function Calls({ calls, marked, running, asks }: Props): ReactNode {
  const t = useText();
  const { verbosity } = useSettings().preferences;
  const [unfolded, setUnfolded] = useState(false);
  // A picture or a sound is what the user asked for, so its row stays.
  const folds = ({ result }: Call): boolean =>
    verbosity === "off" && result?.outcome === "done" && result.media.length === 0;
  const folded = calls.filter(folds).length;
  const shown = calls.filter((entry) => unfolded || entry === marked || !folds(entry));

  const row = (entry: Call): ReactNode => {
    const { call, result } = entry;
    const live = running?.find(({ call_id }) => call_id === call.id);
    const own = asks?.filter(
      ({ question }) => "call_id" in question && question.call_id === call.id,
    );
    return (
      <ToolRow
        key={`${entry.reply} ${call.id}`}
        server={call.tool?.server}
        name={call.tool?.name ?? call.name}
        arguments={call.arguments}
        state={stateOf(result, live, own)}
        result={result}
        running={live}
        open={verbosity === "full"}
        quiet={entry.isOutdated}
        marked={entry === marked}
      />
    );
  };

  return (
    <>
      {folded > 0 && (
        <div className="disclosure">
          <button aria-expanded={unfolded} onClick={() => setUnfolded(!unfolded)}>
            <ChevronRight className="chevron" />
            {t.verbosity.folded(folded)}
          </button>
        </div>
      )}
      {shown.length > 0 && <div className="framed calls">{shown.map(row)}</div>}
    </>
  );
}
