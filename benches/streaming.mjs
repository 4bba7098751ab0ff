// The CPU time for drawing a long block of Markdown in a terminal as it arrives.
import { DONE, onStage } from "./stage.mjs";
import { interleave, median } from "./support.mjs";
import { code, paced, table } from "./texts.mjs";

const RUNS = 3;
const QUIT = "\x04";

/** The cost of a terminal chat whose one reply is `text`. */
export async function streamed(stage, text, { isTui }) {
  const running = stage.launch(isTui ? ["--tui"] : ["chat"], { inTerminal: true });
  await (isTui ? opened(running) : running.sees("> "));
  // The reply ends only once a part of it has been drawn, so it cannot be held back.
  const drawn = running.sees(/w[0-9a-z]+/.exec(text.slice(200))[0]).then(() => `\n\n${DONE}`);
  stage.script = () => ({ text: [...paced(text), drawn] });
  running.type("go\r");
  await running.sees(DONE);
  return quit(running);
}

/** Waits until the TUI has the full screen. */
export const opened = (running) => running.sees("\x1b[?1049h");

/** The key is pressed again, since a chat takes it only once the turn has ended. */
export function quit(running) {
  const pressing = setInterval(() => running.type(QUIT), 30);
  return running.cost().finally(() => clearInterval(pressing));
}

export const measureStreaming = () =>
  onStage(async (stage) => {
    const rows = [];
    for (const [face, isTui] of Object.entries({ "the command": false, "the TUI": true })) {
      for (const [block, text] of Object.entries({ table, "code block": code })) {
        const cpu = (bytes) => async () => (await streamed(stage, text(bytes), { isTui })).cpu;
        const { ours, theirs } = await interleave(RUNS, { ours: cpu(40_000), theirs: cpu(4000) });
        const names = { work: `Streaming a 40 kB ${block} in ${face}`, baseline: "A 4 kB one" };
        const figures = { unit: "ms of CPU", ours: median(ours), theirs: median(theirs) };
        rows.push({ ...names, ...figures, maxRatio: 12 });
      }
    }
    return rows;
  });
