import type { ProblemWordings } from "../wording";

export const safetyProblems = {
  deny_rules_unreadable: ({ key }) => [
    `\`${key}\` cannot be read, so no tool runs`,
    "Make it a list of text values in config.yaml.",
  ],
  restriction_ignored: ({ key }) => [
    `\`${key}\` restricts Hermes Agent, but restricts nothing here`,
    "Use a deny rule or a toolset’s switch instead, and remove the key.",
  ],
  restriction_misspelled: ({ key, suggestion }) => [
    `\`${key}\` is not a known key, so it restricts nothing`,
    `Did you mean \`${suggestion}\`?`,
  ],
  nothing_to_reveal: ({ name }) => [
    `\`${name}\` is neither a file nor a masked value of this project`,
    "Give a path, or a name such as `DB_PASSWORD`.",
  ],
  own_key_not_revealed: ({ name }) => [
    `\`${name}\` belongs to Hermes itself`,
    "Its own keys are never revealed.",
  ],
  reveal_needs_person: () => ["Only a person can reveal a secret to a chat"],
  sandbox_hides_path: ({ path }) => [
    `The sandbox hides \`${path}\`, which the server’s command names`,
    "Let it read that, or add it to `sandbox.write` if it must write there.",
  ],
  no_changes: () => [
    "No change to files is recorded for this chat",
    "Only changes that the agent has made are recorded.",
  ],
  path_unchanged: ({ path }) => [
    `This chat has no recorded change to \`${path}\``,
    "`/diff` lists the files that the last turn changed.",
  ],
  checkpoint_failed: () => [
    "The checkpoints could not be used",
    "Check the free space, and try again.",
  ],
  held_unknown: () => ["That change is no longer held", "`/held` lists the changes that wait."],
  held_outdated: () => [
    "The held change no longer fits",
    "Discard it, and ask for the change again.",
  ],
} satisfies Partial<ProblemWordings>;
