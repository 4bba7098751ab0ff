import type { ReactNode } from "react";

import { FoldedRun } from "../calls/FoldedRun";
import { withRuns } from "../calls/runs";
import { callsOfScript, isScript } from "../calls/scriptCalls";
import type { Ask, RunningCall } from "../engine/protocol";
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
  const { verbosity } = useSettings().preferences;
  const row = (entry: Call): ReactNode => {
    const { call, result } = entry;
    const live = running?.find(({ call_id }) => call_id === call.id);
    const own = asks?.filter(
      ({ question }) => "call_id" in question && question.call_id === call.id,
    );
    const name = call.tool?.name ?? call.name;
    const inner = isScript(call.tool?.server, name)
      ? callsOfScript(entry, calls, running, asks)
      : [];
    return (
      <ToolRow
        key={`${entry.reply} ${call.id}`}
        server={call.tool?.server}
        name={name}
        arguments={call.arguments}
        label={call.label}
        state={stateOf(result, live, own)}
        result={result}
        running={live}
        open={verbosity === "full"}
        quiet={entry.isOutdated}
        marked={entry === marked}
        innerCount={inner.length}
        innerRows={inner.length > 0 ? rows(inner) : undefined}
      />
    );
  };
  const rows = (list: Call[]): ReactNode =>
    withRuns(list, verbosity).map((piece) =>
      Array.isArray(piece) ? (
        <FoldedRun
          key={`run ${piece[0]?.resultId ?? 0}`}
          calls={piece}
          marked={marked !== undefined && piece.includes(marked)}
          row={row}
        />
      ) : (
        row(piece)
      ),
    );

  return <div className="framed calls">{rows(calls.filter(({ script }) => !script))}</div>;
}
