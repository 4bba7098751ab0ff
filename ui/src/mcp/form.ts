import type { DraftPair, ServerDraft, Transport } from "../engine/protocol";

export type DurationField =
  "timeout" | "connect_timeout" | "idle_timeout_seconds" | "max_lifetime_seconds";

/** A draft while it is typed. Both transports' fields are kept, so that switching loses nothing. */
export interface ServerFields
  extends Omit<ServerDraft, DurationField>, Record<DurationField, string> {
  transport: Transport;
  /** The arguments as typed. While it is `null`, `args` is saved unchanged. */
  argLines: string | null;
}

export const BLANK_DRAFT: ServerDraft = {
  name: "",
  command: "",
  args: [],
  env: [],
  cwd: "",
  url: "",
  headers: [],
  timeout: null,
  connect_timeout: null,
  lazy: false,
  idle_timeout_seconds: null,
  max_lifetime_seconds: null,
  trust: "full",
  supports_parallel_tool_calls: false,
  oauth: false,
  roots: false,
  no_sampling: false,
  ask_writes: true,
  pin_tools: null,
  sandbox: null,
};

export function toFields(draft: ServerDraft): ServerFields {
  return {
    ...draft,
    transport: draft.url === "" ? "stdio" : "http",
    argLines: null,
    timeout: String(draft.timeout ?? ""),
    connect_timeout: String(draft.connect_timeout ?? ""),
    idle_timeout_seconds: String(draft.idle_timeout_seconds ?? ""),
    max_lifetime_seconds: String(draft.max_lifetime_seconds ?? ""),
  };
}

const nonEmptyPairs = (pairs: DraftPair[]): DraftPair[] =>
  pairs
    .filter(({ name, value }) => name !== "" || value !== "")
    .map((pair) => ({ ...pair, name: pair.name.trim() }));

const nonEmptyLines = (lines: string[]): string[] =>
  lines.map((line) => line.trim()).filter(Boolean);

function seconds(typed: string): number | null {
  if (typed.trim() === "") return null;
  const value = Number(typed.normalize("NFKC"));
  // JSON has no NaN, so send -1. The engine's error for a negative number fits this case too.
  return Number.isFinite(value) ? value : -1;
}

export function toDraft({ transport, argLines, ...fields }: ServerFields): ServerDraft {
  const args = argLines === null ? fields.args : nonEmptyLines(argLines.split("\n"));
  const { sandbox } = fields;
  const local = transport === "stdio";
  return {
    ...fields,
    name: fields.name.trim(),
    command: local ? fields.command.trim() : "",
    args: local ? args : [],
    env: local ? nonEmptyPairs(fields.env) : [],
    cwd: local ? fields.cwd.trim() : "",
    sandbox:
      local && sandbox
        ? { ...sandbox, read: nonEmptyLines(sandbox.read), write: nonEmptyLines(sandbox.write) }
        : null,
    url: local ? "" : fields.url.trim(),
    headers: local ? [] : nonEmptyPairs(fields.headers),
    oauth: !local && fields.oauth,
    timeout: seconds(fields.timeout),
    connect_timeout: seconds(fields.connect_timeout),
    idle_timeout_seconds: seconds(fields.idle_timeout_seconds),
    max_lifetime_seconds: seconds(fields.max_lifetime_seconds),
  };
}
