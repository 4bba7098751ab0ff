// Slow servers start side by side: twenty take little longer than one.
import { serversConfig } from "../tests/support/programs.mjs";
import { benchHome, interleave, median, release } from "./support.mjs";
import { timedChat } from "./timing.mjs";
import { QUESTION, startWeatherModel } from "./weather-model.mjs";

const RUNS = 3;
const SLOW = { command: release("examples/instant-server"), args: ["3"] };

export async function measureServers() {
  const model = await startWeatherModel();
  const home = benchHome();
  const chatWith = (count) => async () => {
    const servers = Array.from({ length: count }, (_, number) => [`slow${number}`, SLOW]);
    home.config(model.config() + serversConfig(Object.fromEntries(servers)));
    const run = await timedChat(model, home, [release("hermes"), "chat", "-q", QUESTION]);
    if (run.tools !== count) throw new Error(`${run.tools} of ${count} servers were offered.`);
    return run.wall;
  };
  try {
    const { many, one } = await interleave(RUNS, { many: chatWith(20), one: chatWith(1) });
    const names = { work: "20 servers that each take 3 s to start", baseline: "One such server" };
    return [{ ...names, unit: "ms", ours: median(many), theirs: median(one), maxRatio: 1.25 }];
  } finally {
    model.close();
    await home.close();
  }
}
