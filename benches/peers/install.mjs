// The programs that `hermes` is measured against. They go to .tools/.
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";

import { run, toolsFolder } from "../../scripts/run.mjs";

export const HERMES_AGENT_VERSION = "0.19.0";
export const CODEX_VERSION = "0.177.3";

const venv = join(toolsFolder, "peers", `hermes-agent-${HERMES_AGENT_VERSION}`);
const codexFolder = join(toolsFolder, "peers", `codex-${CODEX_VERSION}`);

export const hermesAgentProgram = join(venv, "bin", "hermes");

/** The native program, without the Node script that the package puts in front of it. */
export function codexProgram() {
  const files = existsSync(codexFolder) ? readdirSync(codexFolder, { recursive: true }) : [];
  const program = files.find((file) => /\/vendor\/.*\/bin\/codex$/.test(file));
  return program && join(codexFolder, program);
}

export function installPeers() {
  if (!existsSync(hermesAgentProgram)) {
    run("python3", ["-m", "venv", venv]);
    const wanted = `hermes-agent[mcp]==${HERMES_AGENT_VERSION}`;
    run(join(venv, "bin", "pip"), ["install", "--quiet", wanted]);
  }
  if (!codexProgram()) {
    run("npm", ["install", "--prefix", codexFolder, `@openai/codex@${CODEX_VERSION}`]);
  }
}
