// Each feature on ten times its usual input, against the usual one. `GROWTH=WORDS` picks the rows
// whose names match.
import { CHATS } from "./growth/chats.mjs";
import { FACES } from "./growth/faces.mjs";
import { TOOLS } from "./growth/tools.mjs";
import { onStage } from "./stage.mjs";

const RUNS = 2;

/** A case prepares a home for `scale` times its usual input, and returns the work to measure. */
const leastCpu = (prepare, scale) =>
  onStage(async (stage) => {
    const work = await prepare(stage, scale);
    const times = [];
    while (times.length < RUNS) times.push((await work()).cpu);
    return Math.min(...times);
  });

export async function measureGrowth() {
  const wanted = new RegExp(process.env.GROWTH ?? "", "i");
  const rows = [];
  for (const [work, prepare] of Object.entries({ ...CHATS, ...TOOLS, ...FACES })) {
    if (!wanted.test(work)) continue;
    const theirs = await leastCpu(prepare, 1);
    const ours = await leastCpu(prepare, 10);
    rows.push({ work, baseline: "A tenth of it", unit: "ms of CPU", ours, theirs, maxRatio: 12 });
  }
  return rows;
}
