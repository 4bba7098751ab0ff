// Runs steps side by side, prints each one's time, and keeps each one's output in a log.
import { execFileSync, spawn } from "node:child_process";
import { once, setMaxListeners } from "node:events";
import { closeSync, mkdirSync, openSync, readFileSync, rmSync } from "node:fs";
import { join, relative } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

import { root } from "./run.mjs";

/**
 * @typedef {object} Step
 * @property {string} stage  Its row in the table.
 * @property {string} name
 * @property {() => string[]} command  The program and its arguments.
 * @property {Step[]} [needs]  The steps that must have passed before it starts.
 * @property {boolean} [alone]  No other step runs beside it.
 * @property {string} [lock]  No other step with the same lock runs beside it.
 * @property {number} [timeoutMinutes]  Only ends a step that is stuck.
 * @property {string} [cwd]
 * @property {Record<string, string>} [env]
 * @property {(output: string) => number | void} [check]  Counts the tests, or throws to fail the step.
 *
 * @typedef {{start: number, end: number, tests: number, output: string, error?: string}} Result
 */

const LOGS = join(root, "test-results", "logs");
const PROGRESS_SECONDS = 30;
/** The time between SIGTERM and SIGKILL, in which an X server removes its lock file. */
const GRACE_MS = 1000;

const now = () => performance.now() / 1000;
const seconds = (value) => `${value.toFixed(1)} s`.padStart(8);

/** A step's process group, and its descendants that have made groups of their own. */
function processesOf(leader) {
  const table = execFileSync("ps", ["-Ao", "pid=,ppid="], { encoding: "utf8" })
    .trim()
    .split("\n")
    .map((line) => line.trim().split(/\s+/).map(Number));
  const found = [leader];
  for (const pid of found) {
    found.push(...table.filter(([, parent]) => parent === pid).map(([child]) => child));
  }
  return [-leader, ...found];
}

/** Returns whether the process was there. */
function signal(pid, name) {
  try {
    return process.kill(pid, name);
  } catch (error) {
    if (error.code !== "ESRCH") throw error;
    return false;
  }
}

async function stop(pids) {
  const deadline = Date.now() + GRACE_MS;
  for (const pid of pids) signal(pid, "SIGTERM");
  while (pids.some((pid) => signal(pid, 0)) && Date.now() < deadline) await sleep(20);
  for (const pid of pids) signal(pid, "SIGKILL");
}

/** @type {(step: Step, cancelled: AbortSignal) => Promise<Result>} */
async function runStep(step, cancelled) {
  const { cwd = root, timeoutMinutes = 20 } = step;
  const result = { start: now(), tests: 0, output: "" };
  const log = join(LOGS, `${step.name.replace(/\W+/g, "-")}.log`);
  // A pipe would keep the step open for as long as any process that it has left behind.
  const file = openSync(log, "w");
  let stopping;
  let timer;
  try {
    const [program, ...args] = step.command();
    const env = { ...process.env, ...step.env };
    const child = spawn(program, args, { cwd, env, stdio: ["ignore", file, file], detached: true });
    const stopBecause = (reason) => {
      if (!child.pid || child.exitCode !== null || child.signalCode !== null) return;
      result.error ??= reason;
      stopping ??= stop(processesOf(child.pid));
    };
    timer = setTimeout(stopBecause, timeoutMinutes * 60_000, `stuck for ${timeoutMinutes} minutes`);
    cancelled.addEventListener("abort", () => stopBecause("interrupted"));
    const [code, signalName] = await once(child, "exit");
    await (stopping ?? stop([-child.pid]));
    result.output = readFileSync(log, "utf8");
    if (code !== 0) throw new Error(`${program} ended with ${code ?? signalName}`);
    result.tests = step.check?.(result.output) ?? 0;
  } catch (error) {
    result.error ??= error.message;
  }
  clearTimeout(timer);
  closeSync(file);
  return { ...result, end: now() };
}

/** @param {Map<Step, Result>} results */
function printTable(results) {
  const row = (name, ...cells) =>
    name.padEnd(10) + cells.map((it) => `${it}`.padStart(10)).join("");
  const summary = (name, ran) => {
    const sum = (value) => ran.reduce((total, result) => total + value(result), 0);
    return row(
      name,
      ran.length,
      sum(({ error }) => (error ? 1 : 0)),
      sum(({ tests }) => tests),
      seconds(Math.min(...ran.map(({ start }) => start))),
      seconds(Math.max(...ran.map(({ end }) => end))),
      seconds(sum(({ start, end }) => end - start)),
    );
  };
  console.log(`\n${row("Stage", "Steps", "Failed", "Passed", "From", "To", "Summed")}`);
  for (const stage of new Set([...results.keys()].map((step) => step.stage))) {
    const ran = [...results].filter(([step]) => step.stage === stage).map(([, result]) => result);
    console.log(summary(stage, ran));
  }
  console.log(summary("all", [...results.values()]));
}

/**
 * Runs `steps` and what they need, in their order and at most `jobs` at a time. A failure holds back
 * only the steps that need the failed one. Resolves with whether all have passed.
 * @type {(steps: Step[], jobs: number) => Promise<boolean>}
 */
export async function runSteps(steps, jobs) {
  const withNeeds = (step) => [...(step.needs ?? []).flatMap(withNeeds), step];
  const waiting = new Set(steps.flatMap(withNeeds));
  const running = new Map();
  const results = new Map();
  const interrupt = new AbortController();
  setMaxListeners(0, interrupt.signal);
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(name, () => interrupt.abort());
  rmSync(LOGS, { recursive: true, force: true });
  mkdirSync(LOGS, { recursive: true });

  const hasPassed = (step) => results.has(step) && !results.get(step).error;
  const conflict = (a, b) => a.alone || b.alone || (a.lock && a.lock === b.lock);
  const fits = (step) =>
    running.size < jobs && ![...running.keys()].some((other) => conflict(step, other));
  const run = async (step) => {
    const result = await runStep(step, interrupt.signal);
    const note = result.error ?? (result.tests > 0 && `${result.tests} passed`);
    const line = `${seconds(result.end - result.start)}  ${step.name}${note ? `: ${note}` : ""}`;
    console.log(`${result.error ? "FAILED" : "ok    "}${line}`);
    results.set(step, result);
    running.delete(step);
  };
  const progress = setInterval(() => {
    const names = [...running.keys()].map(({ name }) => name).join(", ");
    console.log(`      After ${now().toFixed(0)} s, ${waiting.size} steps wait for: ${names}`);
  }, PROGRESS_SECONDS * 1000);

  for (;;) {
    for (const step of interrupt.signal.aborted ? [] : waiting) {
      if (!(step.needs ?? []).every(hasPassed) || !fits(step)) continue;
      waiting.delete(step);
      running.set(step, run(step));
    }
    if (running.size === 0) break;
    await Promise.race(running.values());
  }
  clearInterval(progress);

  const failed = [...results].filter(([, { error }]) => error);
  for (const [{ name }, { output }] of interrupt.signal.aborted ? [] : failed) {
    // Cargo's JSON lines only list what it has built.
    console.log(`\n──── ${name}\n${output.replace(/^\{"reason":.*\n/gm, "")}`);
  }
  printTable(results);
  console.log(`\nEach step's output is in ${relative(root, LOGS)}.`);
  for (const [{ name }, { error }] of failed) console.log(`FAILED ${name}: ${error}`);
  if (waiting.size > 0) console.log(`Steps that have not run: ${waiting.size}.`);
  return failed.length === 0 && waiting.size === 0;
}
