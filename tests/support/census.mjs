// What /proc says of the processes that a test has started.
import { readdirSync, readFileSync } from "node:fs";

/** Empty for a process that has ended meanwhile. */
function read(pid, file) {
  try {
    return readFileSync(`/proc/${pid}/${file}`, "utf8");
  } catch {
    return "";
  }
}

const field = (pid, name) =>
  Number(new RegExp(`^${name}:\\s+(\\d+)`, "m").exec(read(pid, "status"))?.[1]);

const allProcesses = () => readdirSync("/proc").map(Number).filter(Boolean);

/** The living processes whose HOME is this scratch home: {pid, command}. Orphans are among them. */
export const processesOf = (home) =>
  allProcesses()
    .filter((pid) => read(pid, "environ").split("\0").includes(`HOME=${home.root}`))
    .map((pid) => ({ pid, command: read(pid, "cmdline").replaceAll("\0", " ") }));

/** What one process holds. Its children include zombies, and its memory is what no file backs. */
export const holdingsOf = (pid) => ({
  memoryKib: field(pid, "RssAnon") + field(pid, "VmSwap"),
  descriptors: readdirSync(`/proc/${pid}/fd`).length,
  threads: field(pid, "Threads"),
  children: allProcesses().filter((other) => field(other, "PPid") === pid).length,
});
