// The peak memory of a turn that reads the first page of a large file.
import assert from "node:assert/strict";

import { lastSaid } from "../tests/support/scripted-model.mjs";
import { onStage } from "./stage.mjs";
import { interleave, median, release } from "./support.mjs";
import { log } from "./texts.mjs";
import { timed } from "./timing.mjs";

const RUNS = 5;
const FORMS = {
  "UTF-8": (text) => Buffer.from(text),
  "Windows-1252, with CRLF": (text) => Buffer.from(text.replaceAll("\n", "\r\n"), "latin1"),
};

export const measureReading = () =>
  onStage(async (stage) => {
    const rows = [];
    for (const [form, encode] of Object.entries(FORMS)) {
      const peak = (bytes) => {
        const path = stage.home.write(`${bytes}.log`, encode(`Größe für Müller\n${log(bytes)}`));
        return async () => {
          stage.calls([{ name: "read_file", arguments: { path } }]);
          const { peak } = await timed(stage.home, [release("hermes"), "chat", "-q", "go"]);
          assert.match(lastSaid(stage.last), /^1\|Größe für Müller\n2\|INFO/);
          return peak;
        };
      };
      const { ours, theirs } = await interleave(RUNS, { ours: peak(30e6), theirs: peak(3e6) });
      const names = { work: `Reading the start of 30 MB in ${form}`, baseline: "Of 3 MB" };
      const figures = { unit: "MiB", ours: median(ours), theirs: median(theirs) };
      rows.push({ ...names, ...figures, maxRatio: 1.25 });
    }
    return rows;
  });
