import type { Call } from "../chat/entries";
import type { Ask, RunningCall, ToolCall } from "../engine/protocol";

export const isScript = (server: string | undefined, name: string): boolean =>
  server === "" && name === "run_script";

/** The code among the arguments of a script, unless the model has written them wrongly. */
export function codeIn(json: string): string | undefined {
  try {
    const { code } = JSON.parse(json) as { code?: unknown };
    return typeof code === "string" ? code : undefined;
  } catch {
    return undefined;
  }
}

/** A script's result may end in a count of its calls for the model, which their rows show better. */
export const withoutTally = (result: string): string =>
  result.replace(/\n\[The script's calls: [^\n]*\]$/, "");

/** The id of a script's call is that of the script, a dot and a number. */
export const isInnerCallId = (id: string): boolean => /\.\d+$/.test(id);

const numberOf = ({ call }: Call): number => Number(call.id.slice(call.id.lastIndexOf(".") + 1));

/**
 * The calls that `script` has made, in their order: those among `calls` that have ended, those that
 * run, and those that wait for approval.
 */
export function callsOfScript(
  script: Call,
  calls: Call[],
  running: RunningCall[] = [],
  asks: Ask[] = [],
): Call[] {
  const { id } = script.call;
  const started = running.flatMap(({ inner }) => (inner?.script === id ? [inner.call] : []));
  const asking = asks.flatMap(({ question }): ToolCall[] => {
    if (question.kind !== "approval" || !question.call_id.startsWith(`${id}.`)) return [];
    const { call_id, tool, label } = question;
    const call = { id: call_id, name: tool.name, arguments: question.arguments, tool };
    return [{ ...call, opaque: null, label: label ?? undefined }];
  });
  const live = [...started, ...asking].map((call) => ({ call, reply: script.reply, script }));
  const ended = calls.filter((call) => call.script === script);
  return [...ended, ...live].sort((a, b) => numberOf(a) - numberOf(b));
}
