// `hermes sessions` at a million saved messages, against the same at 100,000.
import { copyFileSync } from "node:fs";

import { benchHome, interleave, median, release, seededDatabase } from "./support.mjs";
import { timed } from "./timing.mjs";

const RUNS = 21;
const PAGE = 20;
const WORK = [
  ["Listing chats", ["list"]],
  ["Searching: the commonest word", ["search", "w1"]],
  ["Searching: a rare word", ["search", "w2500"]],
  ["Searching: a common and a rare word", ["search", "w1 w500"]],
  ["Searching: a phrase", ["search", '"w1 w2"']],
  ["Searching: a Chinese word", ["search", "部署"]],
  ["Searching: a prefix of 111 words", ["search", "w150*"]],
  ["Searching: a prefix of 11,111 words", ["search", "w1*"]],
  ["Searching: that prefix and a rare word", ["search", "w1* w2500"]],
  ["Searching: a prefix of 1,111 words", ["search", "w15*"]],
];

export async function measureSessions() {
  const [large, small] = [1_000_000, 100_000].map((messages) => {
    const home = benchHome();
    home.config("");
    copyFileSync(seededDatabase(messages), home.path(".hermes/state.db"));
    return home;
  });
  const rows = [];
  try {
    for (const [work, args] of WORK) {
      const runs = await interleave(RUNS, { ours: page(large, args), theirs: page(small, args) });
      const ours = median(runs.ours);
      const theirs = median(runs.theirs);
      rows.push({ work, baseline: "At 100,000", unit: "ms", ours, theirs, maxRatio: 3 });
    }
    return rows;
  } finally {
    await Promise.all([large.close(), small.close()]);
  }
}

const page = (home, args) => async () => {
  const command = [release("hermes"), "sessions", ...args, "--json", "--limit", String(PAGE)];
  const { stdout, wall } = await timed(home, command);
  const printed = JSON.parse(stdout);
  const count = (printed.hits ?? printed).length;
  if (count !== PAGE) throw new Error(`\`${args.join(" ")}\` gave ${count} of ${PAGE}.`);
  return wall;
};
