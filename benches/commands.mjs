// How many of 100 everyday commands ask, and what confinement adds to those that do not.
import { readFileSync } from "node:fs";

import { start } from "../tests/support/command.mjs";
import { RUST_ENV, writeProject } from "../tests/support/projects.mjs";
import { callReply } from "../tests/support/scripted-model.mjs";
import { startSteppedModel } from "../tests/support/stepped-model.mjs";
import { benchHome, interleave, median, release } from "./support.mjs";

const RUNS = 7;
const LIMIT_MS = 30;

const COMMANDS = readFileSync(new URL("commands/everyday.tsv", import.meta.url), "utf8")
  .split("\n")
  .filter((line) => line && !line.startsWith("#"))
  .map((line) => {
    const [access, text] = line.split("\t");
    const command = text.startsWith("printf") ? text : text.replaceAll("\\n", "\n");
    return { command, access: access === "-" ? undefined : { [access]: true } };
  });

/** One turn with nobody there, in a fresh project. `run(arguments)` resolves with {text, ms}. */
async function startTurn(program, config, flags = []) {
  const home = benchHome();
  writeProject(home);
  const model = await startSteppedModel();
  home.config(`${model.config}${config}`);
  let running;
  return {
    /** Each chat is new, so that a growing transcript is in no figure. */
    async begin() {
      running = start(
        home,
        program,
        [...flags, "chat", "--folder", "project", "-q", "Work"],
        RUST_ENV,
      );
      running.child.stdin.end();
      await model.nextResult(running);
    },
    async run(args) {
      const began = performance.now();
      const text = await model.answer(running, callReply("terminal", args));
      return { text, ms: performance.now() - began };
    },
    end: () => model.finish(running),
    async close() {
      model.close();
      await home.close();
    },
  };
}

/** The commands that would have asked. */
export async function asking(program, mode) {
  const turn = await startTurn(program, `approvals: {mode: ${mode}}\n`);
  const asked = [];
  for (const { command, access } of COMMANDS) {
    await turn.begin();
    const { text } = await turn.run({ command, access });
    if (/^Not run: .*approval|\[Held until/.test(text)) asked.push(command);
    await turn.end();
  }
  await turn.close();
  return asked;
}

/** For each command, the best of its confined runs less the best of its unconfined ones. */
export async function added(program, commands) {
  const [inside, outside] = [
    await startTurn(program, ""),
    await startTurn(program, "", ["--yolo"]),
  ];
  const differences = [];
  for (const { command } of commands) {
    await Promise.all([inside.begin(), outside.begin()]);
    // `workdir` keeps a `cd` from carrying over to the next run.
    const { confined, free } = await interleave(RUNS, {
      confined: () => inside.run({ command, workdir: "." }),
      free: () => outside.run({ command, workdir: ".", access: { unconfined: true } }),
    });
    const best = (runs) => Math.min(...runs.map(({ ms }) => ms));
    differences.push({ command, ms: best(confined) - best(free), whole: best(free) });
    await Promise.all([inside.end(), outside.end()]);
  }
  await Promise.all([inside.close(), outside.close()]);
  return differences.sort((a, b) => b.ms - a.ms);
}

export async function measureCommands(program = release("hermes")) {
  const smart = await asking(program, "smart");
  const manual = await asking(program, "manual");
  const differences = await added(
    program,
    COMMANDS.filter(({ command }) => !smart.includes(command)),
  );
  for (const { command, ms, whole } of differences.slice(0, 3)) {
    console.error(`Confinement adds ${ms.toFixed(0)} ms to ${whole.toFixed(0)} ms: ${command}`);
  }
  const limit = { baseline: "The limit", unit: "ms", theirs: LIMIT_MS, maxRatio: 1 };
  return [
    {
      work: "Everyday commands that ask",
      baseline: "`manual`",
      unit: "of 100",
      ours: smart.length,
      theirs: manual.length,
      maxRatio: 0.2,
    },
    { work: "Confinement adds, median", ours: median(differences.map(({ ms }) => ms)), ...limit },
    { work: "Confinement adds, at most", ours: differences[0].ms, ...limit },
  ];
}
