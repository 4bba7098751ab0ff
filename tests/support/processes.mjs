// What /proc says of the processes that a test has started.
import { readdirSync, readFileSync } from "node:fs";

/** Empty for a process that has ended meanwhile. */
export function readProc(pid, file) {
  try {
    return readFileSync(`/proc/${pid}/${file}`, "utf8");
  } catch {
    return "";
  }
}

export const field = (pid, name, file = "status") =>
  Number(new RegExp(`^${name}:\\s+(\\d+)`, "m").exec(readProc(pid, file))?.[1]);

const allProcesses = () => readdirSync("/proc").map(Number).filter(Boolean);

/** The living processes whose HOME is this scratch home: {pid, command}. Orphans are among them. */
export const processesOf = (home) =>
  allProcesses()
    .filter((pid) => readProc(pid, "environ").split("\0").includes(`HOME=${home.root}`))
    .map((pid) => ({ pid, command: readProc(pid, "cmdline").replaceAll("\0", " ") }));

/** What one process holds. Its children include zombies, and its memory is what no file backs. */
export const resourcesOf = (pid) => ({
  memoryKib: field(pid, "RssAnon") + field(pid, "VmSwap"),
  descriptors: readdirSync(`/proc/${pid}/fd`).length,
  threads: field(pid, "Threads"),
  children: allProcesses().filter((other) => field(other, "PPid") === pid).length,
});
