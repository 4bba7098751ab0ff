import type { ChangeKind, RollbackOutcome } from "../../engine/protocol";
import { formatNumber } from "../wording";
import { pluralize } from "./pluralize";

export const review = {
  changed: (count: number) => `${pluralize(count, "file")} changed`,
  open: "Review",
  title: "Review changes",
  files: "Changed files",
  diffs: "Differences",
  kinds: {
    added: "New",
    modified: "Changed",
    deleted: "Deleted",
    renamed: "Renamed",
  } satisfies Record<ChangeKind, string>,
  contents: {
    binary: "Not text, so no lines are shown.",
    folder: "A folder.",
    unrecorded: "Too large or unreadable, so it was not recorded and cannot be reverted.",
  },
  renamedFrom: (name: string) => `Renamed from ${name}`,
  permissions: (before: string, after: string) => `Permissions changed from ${before} to ${after}`,
  uncertain: "This may be somebody else’s change, so only its own Revert takes it back.",
  noLines: "No lines changed.",
  edit: "Open in editor",
  revert: "Revert",
  revertAll: "Revert all",
  reverted: "Reverted",
  named: (action: string, file: string) => `${action}: ${file}`,
  moreFiles: (count: number) => `Show ${pluralize(count, "more file")}`,
  severalTurns: (count: number) => `From ${count} turns. /rollback takes them back.`,
  busy: "You can revert once the turn has ended.",
  expired: "These changes are no longer recorded",
  expiredBody:
    "Checkpoints are kept for a limited time and size, and only for the chat that made them.",
  rolledBack: (count: number) =>
    count === 0 ? "No file was reverted" : `Reverted ${pluralize(count, "file")}`,
  undone: (count: number) => `Put back the changes to ${pluralize(count, "file")}`,
  left: (count: number) => `${formatNumber(count)} left as ${count === 1 ? "it is" : "they are"}`,
  undo: "Undo",
  outcomes: {
    restored: "Restored",
    removed: "Removed",
    merged: "Merged with later edits",
    partly_restored: "Partly restored: an earlier change conflicts",
    edited_since: "Left: edited since",
    uncertain: "Left: may be somebody else’s change",
    not_recorded: "Left: not recorded",
    not_empty: "Left: holds other files",
    failed: "Failed",
  } satisfies Record<RollbackOutcome["kind"], string>,
  offerTitle: "Revert the files too?",
  offer: (count: number) =>
    `The answers that this replaces have changed ${pluralize(count, "file")}. Your own edits since then are kept either way.`,
  stillChanged: (count: number) => `${pluralize(count, "file")} still changed:`,
  keepFiles: "Keep the changes",
  revertFiles: "Revert the files",
};
