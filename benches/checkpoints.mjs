// What checkpoints cost on a tree of 50,000 files, against git on the same tree.
import { execFileSync } from "node:child_process";
import { existsSync, rmSync } from "node:fs";

import { startModel, toolResults } from "../tests/support/scripted-model.mjs";
import { benchHome, interleave, median, release } from "./support.mjs";
import { timed } from "./timing.mjs";

const FILES = 50_000;
const FIRST_RUNS = 3;
const LATER_RUNS = 11;
const READING_RUNS = 31;
const WRITES = { name: "terminal", arguments: { command: "date +%N > changed.txt" } };
const READS = { name: "read_file", arguments: { path: "changed.txt" } };

export async function measureCheckpoints() {
  const home = benchHome();
  const { model, turn } = await startAgent(home);
  const git = (...args) => timed(home, ["git", "-C", home.path("project"), ...args]);
  const forget = (name) => rmSync(home.path(name), { recursive: true, force: true });
  // So that no side pays for the writes of the one before.
  const flush = () => execFileSync("sync");
  try {
    writeTree(home);
    const first = await interleave(FIRST_RUNS, {
      async on() {
        forget(".hermes/checkpoints");
        flush();
        return turn(WRITES, true);
      },
      async git() {
        forget("project/.git");
        await git("init", "-q");
        flush();
        return (await git("add", "-A")).wall;
      },
    });
    const author = ["-c", "user.name=b", "-c", "user.email=b@example.com", "-c", "gc.auto=0"];
    await git(...author, "commit", "-qm", "all");
    flush();
    const later = await interleave(LATER_RUNS, {
      on: () => turn(WRITES, true),
      off: () => turn(WRITES, false),
      git: async () => (await git("status", "--porcelain")).wall,
    });
    forget(".hermes/checkpoints");
    const reading = await interleave(READING_RUNS, {
      on: () => turn(READS, true),
      off: () => turn(READS, false),
    });
    if (existsSync(home.path(".hermes/checkpoints"))) throw new Error("Reading made a store.");

    const middle = (runs, key) => median(runs.map((it) => it[key]));
    const added = (runs, key) => middle(runs, key) - middle(later.off, key);
    const idle = (what, unit, key) => ({
      work: `A turn that writes nothing: ${what}`,
      baseline: "Checkpoints off",
      unit,
      ours: middle(reading.on, key),
      theirs: middle(reading.off, key),
      // Two runs of the same program differ by this much.
      maxRatio: 1.05,
    });
    return [
      {
        work: "The first checkpoint of 50,000 files, and the one after its command",
        baseline: "`git add -A`",
        unit: "ms",
        ours: added(first.on, "call"),
        theirs: median(first.git),
        maxRatio: 0.5,
      },
      {
        work: "The same, with the flush to disk after the turn",
        baseline: "`git add -A`, which does not flush",
        unit: "ms",
        ours: added(first.on, "wall"),
        theirs: median(first.git),
      },
      {
        work: "A later checkpoint",
        baseline: "`git status`",
        unit: "ms",
        // A command has one before it and one after it.
        ours: added(later.on, "call") / 2,
        theirs: median(later.git),
        maxRatio: 2,
      },
      idle("time", "ms", "wall"),
      idle("memory", "MiB", "peak"),
    ];
  } finally {
    model.close();
    await home.close();
  }
}

/** `turn(call, isOn)` runs a turn of that one call. Its `call` is the time between the two requests. */
async function startAgent(home) {
  let wanted, times;
  const model = await startModel(({ messages }) => {
    times.push(performance.now());
    return messages.at(-1).role === "user" ? { calls: [wanted] } : { text: "Done." };
  });
  const turn = async (call, isOn) => {
    [wanted, times] = [call, []];
    home.config(`${model.config}checkpoints:\n  enabled: ${isOn}\n`);
    const chat = ["--yolo", "chat", "--folder", home.path("project"), "-q", "go"];
    const cost = await timed(home, [release("hermes"), ...chat]);
    const [result] = toolResults(model.requests.at(-1));
    const isRecorded = call !== WRITES || !isOn || cost.stderr.includes("1 file changed");
    if (/^Not run/.test(result) || !isRecorded) throw new Error(`${result}\n${cost.stderr}`);
    return { ...cost, call: times[1] - times[0] };
  };
  return { model, turn };
}

/** Ten source files to a folder, four levels deep: 0.3 to 8 KiB each, no two alike, 150 MB in all. */
function writeTree(home) {
  let seed = 1;
  const next = (below) => (seed = (seed * 48_271) % 2_147_483_647) % below;
  const line = () => `    let value_${next(900)} = compute(item_${next(9000)}, ${next(99_999)});\n`;
  for (let file = 0; file < FILES; file += 1) {
    const folders = [5000, 500, 100, 10].map((size) => `d${Math.floor(file / size) % 10}`);
    const lines = Array.from({ length: 6 + Math.min(next(170), next(170)) }, line);
    home.write(`project/${folders.join("/")}/file_${file}.rs`, lines.join(""));
  }
}
