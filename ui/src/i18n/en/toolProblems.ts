import { formatNumber, type ProblemWordings } from "../wording";

export const toolProblems = {
  toolset_unknown: ({ name }) => [`There is no toolset named ${name}`],
  server_not_left_out: ({ key }) => [
    `\`${key}\` leaves this server out in Hermes Agent, but not here`,
    "Switch the server off, if it should not run.",
  ],
  memory_full: ({ characters, limit }) => [
    `The memory would hold ${formatNumber(characters)} characters, and its limit is ${formatNumber(limit)}`,
    "Shorten, merge or remove entries.",
  ],
  memory_holds_secret: () => [
    "The entry seems to hold a secret",
    "Memory goes to the model in every chat. Keep secrets in .env, and note only their names.",
  ],
  memory_entry_empty: () => ["The entry is empty", "Write something, or remove the entry."],
  memory_entry_unclear: () => [
    "The entry has changed meanwhile",
    "Copy your text, and open the entry again.",
  ],
} satisfies Partial<ProblemWordings>;
