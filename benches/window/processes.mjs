// What Linux says of a window's own processes: the program, WebKit's, and the watchdog.
import { readdirSync } from "node:fs";

import { field, processesOf, readProc } from "../../tests/support/processes.mjs";
import { scriptedServerPath } from "../../tests/support/programs.mjs";

/** Each as its folder in /proc, which has the same files as that of a process. */
const threadsOf = (pid) => readdirSync(`/proc/${pid}/task`).map((id) => `${pid}/task/${id}`);
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

export function ownProcesses(pid) {
  if (readProc(pid, "cmdline").includes(scriptedServerPath)) return [];
  const children = threadsOf(pid).flatMap((it) => readProc(it, "children").match(/\d+/g) ?? []);
  return [pid, ...children.flatMap(ownProcesses)];
}

export const megabytesOf = (pids) =>
  sum(pids.map((pid) => field(pid, "Pss", "smaps_rollup"))) / 1024;

/** Returns a function that counts how often their threads have woken since. */
export function countWakeUps(pids) {
  const naps = () =>
    pids.flatMap(threadsOf).map((it) => [it, field(it, "voluntary_ctxt_switches")]);
  const before = new Map(naps());
  return () => sum(naps().map(([thread, count]) => count - (before.get(thread) ?? 0) || 0));
}

/** Those of the one window that runs in `home`. */
export const windowProcesses = (home) =>
  processesOf(home)
    .map(({ pid }) => pid)
    .filter((pid) => readProc(pid, "comm").trim() === "hermes-desktop")
    .flatMap(ownProcesses);

const CLOCK_TICK_MS = 10;

/** The milliseconds that they have run, in user and in kernel mode. */
export function processorTimeOf(pids) {
  const ticks = (pid) => readProc(pid, "stat").split(") ").at(-1).split(" ").slice(11, 13);
  return sum(pids.flatMap(ticks).map(Number)) * CLOCK_TICK_MS;
}
