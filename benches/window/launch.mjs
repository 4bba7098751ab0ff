// Launch and idling, against the empty window. Both are started and watched by the same code.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";

import { until } from "../../tests/support/waiting.mjs";
import { interleave, median, release } from "../support.mjs";
import { environmentOf, listings, SERVERS } from "./home.mjs";
import { countWakeUps, megabytesOf, ownProcesses } from "./processes.mjs";

const LAUNCHES = 21;
const KEY_EVERY_MS = 25;
/** Narrower than a letter, so that the caret is never in it. */
const SLIVER = 5;
const SETTLE_S = 15;
const IDLE_S = 20;
const BASELINE = "An empty Tauri window";

/** `servers` is how many it must have connected to before it counts as started. */
function subject(display, home, name, servers) {
  const env = environmentOf(home);
  let child, listed;
  return {
    launch() {
      child = spawn(release(name), { cwd: home.root, env, stdio: "ignore", detached: true });
    },
    /** Resolves with the result of `work(pid)`, which must launch it, once it has ended again. */
    async during(work) {
      listed = listings(home);
      try {
        return await work(() => child.pid);
      } finally {
        process.kill(-child.pid, "SIGKILL");
        await once(child, "exit");
        await display.still();
      }
    },
    connected: () => until("the servers are up", () => listings(home) >= listed + servers),
  };
}

async function clearBox(display) {
  display.press("control", "a");
  display.press("backspace");
  // By then the draft is saved too.
  return display.still();
}

/** Finds where the first letter of the text box appears, and how each of two looks there. */
async function learnLetters(display, app) {
  const bare = await display.still();
  app.launch();
  await until("there is a window", async () => !bare.equals(await display.picture()));
  await app.connected();
  const type = async (letter) => {
    await clearBox(display);
    display.press(letter);
    return display.still();
  };
  const box = await until("it takes keys", async () => {
    const changed = display.difference(await type("w"), await type("m"));
    return changed?.height < 40 && changed;
  });
  const area = { ...box, width: SLIVER };
  const m = await display.picture(area);
  await type("w");
  const w = await display.picture(area);
  await clearBox(display);
  return { area, looks: { m, w } };
}

/** A key is pressed over and over from the launch on, until its letter is on the screen. */
async function launchTimer(display, app) {
  const { area, looks } = await app.during(() => learnLetters(display, app));
  let letter;
  return () =>
    app.during(async () => {
      // They take turns, so that a draft which was left over cannot pass for a key press.
      letter = letter === "m" ? "w" : "m";
      const keys = setInterval(() => display.press(letter), KEY_EVERY_MS);
      const timing = display.timeUntil(area, looks[letter], app.launch);
      const taken = await timing.finally(() => clearInterval(keys));
      await clearBox(display);
      await app.connected();
      return taken;
    });
}

const idle = (app) =>
  app.during(async (pid) => {
    app.launch();
    await app.connected();
    await sleep(SETTLE_S * 1000);
    const processes = ownProcesses(pid());
    if (processes.length < 3) throw new Error("WebKit's processes are missing.");
    const wakeUps = countWakeUps(processes);
    await sleep(IDLE_S * 1000);
    return { wakeUps: wakeUps(), memory: megabytesOf(processes) };
  });

const subjects = (display, home) => [
  subject(display, home, "hermes-desktop", SERVERS),
  subject(display, home, "examples/empty-window", 0),
];

export async function measureLaunch(display, home) {
  const [hermes, empty] = subjects(display, home);
  const { ours, theirs } = await interleave(LAUNCHES, {
    ours: await launchTimer(display, hermes),
    theirs: await launchTimer(display, empty),
  });
  const work = "Launch to a usable composer, with 20 servers and a million messages";
  return [
    {
      work,
      baseline: BASELINE,
      unit: "ms",
      ours: median(ours),
      theirs: median(theirs),
      maxRatio: 1.25,
    },
  ];
}

/** One run of each: neither figure depends on what else the machine does. */
export async function measureIdling(display, home) {
  const [hermes, empty] = subjects(display, home);
  const ours = await idle(hermes);
  const theirs = await idle(empty);
  const row = (work, unit, key) => {
    return { work, baseline: BASELINE, unit, ours: ours[key], theirs: theirs[key] };
  };
  return [
    { ...row("Idle memory (PSS)", "MB", "memory"), maxRatio: 1.25 },
    row(`Wake-ups in ${IDLE_S} idle seconds`, "times", "wakeUps"),
  ];
}
