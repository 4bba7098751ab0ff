// What Linux says of a window's own processes: the program, WebKit's, and the watchdog.
import { readdirSync, readFileSync } from "node:fs";

import { scriptedServerPath } from "../../tests/support/programs.mjs";

/** A thread or a process may end while it is being read. */
function read(path) {
  try {
    return readFileSync(path, "utf8");
  } catch {
    return "";
  }
}

const threadsOf = (pid) => readdirSync(`/proc/${pid}/task`).map((id) => `/proc/${pid}/task/${id}`);
const figure = (path, name) => Number(new RegExp(`^${name}:\\s+(\\d+)`, "m").exec(read(path))?.[1]);
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

export function ownProcesses(pid) {
  if (read(`/proc/${pid}/cmdline`).includes(scriptedServerPath)) return [];
  const children = threadsOf(pid).flatMap((it) => read(`${it}/children`).match(/\d+/g) ?? []);
  return [pid, ...children.flatMap(ownProcesses)];
}

export const megabytesOf = (pids) =>
  sum(pids.map((pid) => figure(`/proc/${pid}/smaps_rollup`, "Pss"))) / 1024;

/** Returns a function that counts how often their threads have woken since. */
export function countWakeUps(pids) {
  const naps = () =>
    pids.flatMap(threadsOf).map((it) => [it, figure(`${it}/status`, "voluntary_ctxt_switches")]);
  const before = new Map(naps());
  return () => sum(naps().map(([thread, count]) => count - (before.get(thread) ?? 0) || 0));
}
