import type { SandboxPathError, SandboxUnavailableReason } from "../../engine/protocol";
import { listNames, type ProblemWordings, type Wording } from "../wording";

const LACKS: Record<SandboxUnavailableReason, Wording> = {
  system: [
    "This system has no sandbox that Hermes can use, so the server was not started",
    "Remove `sandbox` only if you trust the server.",
  ],
  bubblewrap: [
    "The sandbox needs bubblewrap, so the server was not started",
    "Install your system’s `bubblewrap` package.",
  ],
  remote: [
    "Only a local program can run in a sandbox, so the server was not contacted",
    "Remove `sandbox` only if you trust the server.",
  ],
};

const FAULTS: Record<SandboxPathError, string> = {
  relative: "Write a whole path, which starts with `/`, `~/` or `${workspaceFolder}`.",
  missing: "It does not exist. Create it, or correct it.",
  protected: "It holds Hermes’ own files or your keys. Take it off the list.",
  redirected: "It leads through a link that the server itself can change. List the real path.",
};

export const trustProblems = {
  tools_withheld: ({ tools }) => [
    `${tools.length === 1 ? "A tool is" : `${tools.length} tools are`} new or changed, and withheld: ${listNames(tools)}`,
    "The server’s other tools go on.",
  ],
  review_outdated: () => ["The server has changed its tools again, so nothing was accepted"],
  sandbox_unavailable: ({ lack }) => LACKS[lack],
  sandbox_failed: () => [
    "The sandbox could not be set up, so the server was not started",
    "docs/security.md lists the usual causes.",
  ],
  sandbox_path: ({ path, fault }) => [`The sandbox cannot be given \`${path}\``, FAULTS[fault]],
} satisfies Partial<ProblemWordings>;
