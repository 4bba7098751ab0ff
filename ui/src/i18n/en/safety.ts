import type { ChatMode, DenyRules, HeldKind, NoCheckpointReason } from "../../engine/protocol";
import { pluralize } from "./pluralize";

export const safety = {
  modes: {
    label: "Mode",
    names: { plan: "Plan", ask: "Ask before edits", auto: "Auto" } satisfies Record<
      ChatMode,
      string
    >,
    hints: {
      plan: "Only reads, and ends with a plan",
      ask: "Shows each edit and waits for your yes",
      auto: "Edits the working folder without asking",
    },
    now: (name: string) => `Mode: ${name}`,
    carryOut: "Carry out this plan",
    carryOutHint: "Switches to Auto. Or reply to change the plan.",
    carryOutMessage: "Carry out the plan.",
  },
  access: {
    label: "What it gets",
    needsMore: "It needs more than a confined command gets.",
    cannotConfine: "Commands cannot be confined here, so they ask.",
    needsUndo: "A command runs unasked only if its changes can be undone.",
    deletes: "Commands that can delete ask first.",
    lacks: {
      bubblewrap: "Confinement needs your system’s `bubblewrap` package, which is not installed.",
      system: "This system has no sandbox that Hermes can use.",
      failed: "The sandbox could not be set up.",
    },
    confined: "Runs confined: no network, and writes only in the working folder.",
    confinedWith: "Runs confined, and also gets:",
    unconfined: "Runs unconfined, with all your files and the network.",
    network: "The network",
    git: "Writes to the git repository, but not to its hooks or config",
    write: "Writes in",
    read: "Reads the keys and logins in",
    exports: "Variables from earlier commands",
    noUndo: {
      switched_off: "It cannot be undone, since checkpoints are switched off.",
      reaches_outside: "It may change files that no checkpoint holds, and that cannot be undone.",
      too_large: "It cannot be undone, since the working folder is too large for a checkpoint.",
      unwritable: "It cannot be undone, since no checkpoint can be saved. The disk may be full.",
    } satisfies Record<NoCheckpointReason, string>,
    reach: (kinds: string) =>
      `A yes for this chat covers ${kinds} with this access. “Always” covers it with any access that it asks for.`,
    keep: "Keep",
    delete: "Delete",
    allowFolder: "Let it read this folder",
  },
  denied: {
    title: "Deny rules",
    hint: "These are refused in every mode, without a question.",
    lists: {
      commands: ["Commands", "Each part of a command is checked. * stands for any text."],
      paths: [
        "Files and folders",
        "No tool reads or writes them, and confined commands cannot see them.",
      ],
      sites: ["Websites", "Each covers its subdomains."],
    } satisfies Record<keyof DenyRules, [string, string]>,
    add: "Add",
    example: (rule: string) => `e.g. ${rule}`,
    addTo: (list: string) => `Add to ${list}`,
    remove: (rule: string) => `Remove ${rule}`,
  },
  held: {
    title: "Held changes",
    waiting: (count: number) => `${pluralize(count, "change")} held for your yes`,
    hint: "The agent asked for these while nobody was there. They would affect later chats or other programs.",
    none: "No change waits for your yes",
    review: "Review",
    kinds: { memory: "Memory", file: "File" } satisfies Record<HeldKind, string>,
    from: (chat: string) => `From “${chat}”`,
    apply: "Apply",
    discard: "Discard",
  },
  revealed: {
    some: "This chat may now see",
    hint: "It goes to the model unmasked when a tool reads it.",
    none: "Nothing is revealed to this chat",
    noneHint: "Name a file or a variable, as in /reveal DB_PASSWORD.",
  },
};
