// `npm run bench [-- PART… --no-build]`: measures release builds, each figure against a baseline
// from the same run. It fails if a target is missed. docs/performance.md has the method.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";

import { installNodePackages, installSystemPackages, requireRust } from "../scripts/prepare.mjs";
import { fail, root, run } from "../scripts/run.mjs";
import { dropFromFileCache, release } from "./support.mjs";

const PARTS = {
  peers: async () => (await import("./peers.mjs")).measurePeers(),
  servers: async () => (await import("./servers.mjs")).measureServers(),
  "remembered-start": async () => (await import("./many-tools.mjs")).measureRememberedStart(),
  "tool-memory": async () => (await import("./many-tools.mjs")).measureToolMemory(),
  "run-script": async () => (await import("./tokens.mjs")).measureScripts(),
  "first-request": async () => (await import("./tokens.mjs")).measureFirstRequest(),
  sessions: async () => (await import("./sessions.mjs")).measureSessions(),
  deletion: async () => (await import("./deletion.mjs")).measureDeletion(),
  streaming: async () => (await import("./streaming.mjs")).measureStreaming(),
  bookings: async () => (await import("./bookings.mjs")).measureBookings(),
  reading: async () => (await import("./reading.mjs")).measureReading(),
  growth: async () => (await import("./growth.mjs")).measureGrowth(),
  registry: async () => (await import("./registry.mjs")).measureRegistry(),
  checkpoints: async () => (await import("./checkpoints.mjs")).measureCheckpoints(),
  commands: async () => (await import("./commands.mjs")).measureCommands(),
  "tool-search": async () => (await import("./tool-search.mjs")).measureToolSearch(),
  launch: async () => (await import("./window.mjs")).launch(),
  idle: async () => (await import("./window.mjs")).idle(),
  opening: async () => (await import("./window.mjs")).opening(),
  "window-growth": async () => (await import("./window.mjs")).growth(),
  typing: async () => (await import("./window.mjs")).typing(),
};

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: { "no-build": { type: "boolean" }, isolated: { type: "boolean" } },
});
const parts = positionals.length > 0 ? positionals : Object.keys(PARTS);
const unknown = parts.find((part) => !Object.hasOwn(PARTS, part));
if (unknown) fail(`There is no part "${unknown}". Choose from ${Object.keys(PARTS).join(", ")}.`);

await (flags.isolated ? measure() : prepareAndIsolate());

async function prepareAndIsolate() {
  if (process.platform !== "linux") fail("The benchmarks need a network namespace: use Linux.");
  if (!flags["no-build"]) {
    requireRust();
    installSystemPackages(["app", "tests", "benchmarks"]);
    installNodePackages();
    (await import("../scripts/release.mjs")).buildRelease();
  }
  if (parts.includes("peers")) (await import("./peers/install.mjs")).installPeers();
  if (["tool-search", "remembered-start", "tool-memory"].some((part) => parts.includes(part))) {
    (await import("./tool-search/servers.mjs")).installServers();
  }
  if (parts.includes("run-script") || parts.includes("first-request")) {
    (await import("./tokens.mjs")).install(parts);
  }
  // The peers would try to reach the internet.
  const loopbackOnly = ["--map-root-user", "--net", "sh", "-c", 'ip link set lo up && "$@"', "sh"];
  const display = [
    "xvfb-run",
    "-a",
    "-s",
    "-noreset -screen 0 1400x1000x24",
    "dbus-run-session",
    "--",
  ];
  const again = [process.execPath, fileURLToPath(import.meta.url), "--isolated", ...parts];
  const env = { PATH: `${process.env.PATH}:/usr/sbin` };
  run("unshare", [...loopbackOnly, ...display, ...again], { env });
}

async function measure() {
  ["hermes", "hermes-desktop", "examples/empty-window"].map(release).forEach(dropFromFileCache);
  const rows = [];
  console.log("\n| Work | Ours | Baseline | Ratio | Target |\n|---|---|---|---|---|");
  for (const part of parts) {
    const measured = await PARTS[part]();
    for (const row of measured) console.log(line(row));
    rows.push(...measured);
  }
  mkdirSync(join(root, "test-results"), { recursive: true });
  writeFileSync(join(root, "test-results", "bench.json"), JSON.stringify(rows, null, 2));
  const missed = rows.filter(isMissed);
  if (missed.length > 0) fail(`Targets missed: ${missed.length}.`);
}

function isMissed({ ours, theirs, maxRatio }) {
  return maxRatio !== undefined && !(ours <= theirs * maxRatio);
}

function line(row) {
  const { work, baseline, unit, ours, theirs, maxRatio } = row;
  const figure = (value) => value.toLocaleString("en", { maximumSignificantDigits: 3 });
  const target =
    maxRatio === undefined ? "" : figure(maxRatio) + (isMissed(row) ? ", **missed**" : "");
  const ratio = theirs === 0 ? "" : figure(ours / theirs);
  const theirSide = `${baseline}: ${figure(theirs)} ${unit}`;
  return `| ${[work, `${figure(ours)} ${unit}`, theirSide, ratio, target].join(" | ")} |`;
}
