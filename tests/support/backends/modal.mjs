import { execFileSync } from "node:child_process";
import { chmodSync, symlinkSync } from "node:fs";
import { fileURLToPath } from "node:url";

import { machineAt } from "./sandbox.mjs";

/** A site for the contract, with modal.py in the place of Modal's SDK, and the `calls()` to it. */
export function fakeModal(home) {
  chmodSync(home.write("bin/modal", "#!/bin/sh\n"), 0o755);
  const python = execFileSync("python3", ["-c", "import sys; print(sys.executable, end='')"]);
  symlinkSync(python, home.path("bin/python3"));
  const calls = () => home.journal("modal-calls");
  return {
    terminal: { backend: "modal" },
    env: {
      PATH: `${home.path("bin")}:${process.env.PATH}`,
      PYTHONPATH: fileURLToPath(new URL(".", import.meta.url)),
      PYTHONDONTWRITEBYTECODE: "1",
      MODAL_TOKEN_SECRET: "as-0123456789abcdef",
      STAND_IN_JOURNAL: home.path("modal-calls"),
      STAND_IN_MACHINE: JSON.stringify(machineAt(home.path("remote"))),
    },
    folder: "/workspace",
    calls,
    isClean: () => calls().some(([name]) => name === "Sandbox.terminate"),
  };
}
