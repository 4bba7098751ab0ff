// The processor time of the window's features, on a usual input and on one ten times the size.
import { setTimeout as sleep } from "node:timers/promises";

import { scriptedServer, serversConfig } from "../../tests/support/programs.mjs";
import { startModel } from "../../tests/support/scripted-model.mjs";
import { gate, until } from "../../tests/support/waiting.mjs";
import { openWindow } from "../../tests/window/desktop.mjs";
import { KEY, withControl } from "../../tests/window/locator.mjs";
import { benchHome, release } from "../support.mjs";
import { environmentOf } from "./home.mjs";
import { processorTimeOf, windowProcesses } from "./processes.mjs";

const SIZES = [1, 10];
const MAX_RATIO = 12;
/** 4 kB a second, as the fastest models write. */
const PIECE_LENGTH = 40;
const PIECE_MS = 10;

const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));

/** Whole lines from `line(number)`, to `kilobytes`. */
function linesOf(kilobytes, line) {
  let text = "";
  for (let at = 0; text.length < kilobytes * 1000; at += 1) text += `${line(at)}\n`;
  return text;
}

const prose = (size) =>
  linesOf(4 * size, (at) => `Parcel ${at} left the **depot** on time, and came a day later.\n`);

const STREAMED = {
  prose,
  code: (size) =>
    `\`\`\`python\n${linesOf(4 * size, (at) => `weight${at} = scale("parcel", ${at}) * 2  # kg`)}\`\`\`\n`,
  "a table": (size) =>
    `| Parcel | Town | Weight |\n|---|---|--:|\n` +
    linesOf(4 * size, (at) => `| \`P-${at}\` | Town number ${at % 37} | ${at * 3} kg |`),
  "a list": (size) => linesOf(4 * size, (at) => `- Parcel **${at}** waits at gate ${at % 9}`),
};

const toolsOf = (count) =>
  times(count, (at) => ({
    name: `track_${at}`,
    description: `Tracks the parcels of depot ${at}.`,
    inputSchema: { type: "object", properties: { id: { type: "string" } } },
    annotations: { readOnlyHint: true },
  }));

export async function measureGrowth(display) {
  let reply;
  const model = await startModel((request) => reply(request));
  const home = benchHome();
  const depot = (size) => {
    const toolsIn = home.write(`tools${size}.json`, JSON.stringify(toolsOf(100 * size)));
    return [`depot${size}`, scriptedServer({ toolsIn })];
  };
  const servers = Object.fromEntries(SIZES.map(depot));
  home.config(model.config + serversConfig(servers));
  const app = await openWindow(home, environmentOf(home), [], release("hermes-desktop"));

  /** The page is not looked at until the model has finished, since that costs time too. */
  const turn = async (replies) => {
    const finished = gate();
    const last = replies.at(-1);
    reply = () => {
      if (replies.length === 1) Promise.all([last.text].flat()).then(finished.open);
      return replies.shift();
    };
    await app.composer.type(KEY.enter);
    await finished.opened;
    await app.transcript.appears();
    await app.get("button", "Stop").goes();
  };
  const newChat = async (text = "Go") => {
    await app.sidebar.press(/^New chat/);
    await app.transcript.goes();
    await app.composer.replace(text);
  };
  const streaming = ([kind, write]) => ({
    work: `streaming 40 kB of ${kind}`,
    prepare: () => newChat(),
    act(size) {
      const pieces = write(size).match(new RegExp(`[^]{1,${PIECE_LENGTH}}`, "g"));
      return turn([{ text: pieces.map((piece, at) => sleep(at * PIECE_MS, piece)) }]);
    },
  });
  const reads = (round) =>
    times(10, (at) => ({ name: "read_file", arguments: { path: `absent-${round}-${at}.txt` } }));
  const features = [
    ...Object.entries(STREAMED).map(streaming),
    {
      work: "a turn of 300 calls",
      prepare: () => newChat(),
      act: (size) => turn([...times(3 * size, (at) => ({ calls: reads(at) })), { text: "Done." }]),
    },
    {
      work: "pasting and sending 200 kB",
      async prepare(size) {
        await newChat();
        await app.composer.read((box, text) => (box.value = text), prose(5 * size));
        await app.keys(withControl("a"));
        await app.keys(withControl("x"));
      },
      async act(size) {
        await app.keys(withControl("v"));
        const pasted = () => app.composer.read((box) => box.value.length);
        await until("it is pasted", async () => (await pasted()) === prose(5 * size).length);
        await turn([{ text: "Done." }]);
      },
    },
    {
      work: "finding 3,000 places in a chat",
      prepare: (size) => newChat().then(() => turn([{ text: prose(5 * size) }])),
      async act() {
        await app.keys(withControl("f"));
        await app.get("search").appears();
        await app.keys("depot");
        await until("it has found them", async () => /\d\d/.test(await app.get("search").text()));
      },
    },
    {
      work: "opening a server of 1,000 tools",
      prepare: () => app.openServers(),
      async act(size) {
        await app.server(`depot${size}`).press(new RegExp(`^depot${size}`));
        await app.shows("track_0");
      },
    },
  ];

  const cost = async ({ prepare, act }, size) => {
    await prepare(size);
    await sleep(500);
    const before = processorTimeOf(windowProcesses(home));
    await act(size);
    await app.painted();
    await sleep(500);
    return processorTimeOf(windowProcesses(home)) - before;
  };
  try {
    display.pointAt({ x: 700, y: 150 });
    await app.shows("from 2 servers");
    const rows = [];
    for (const feature of features) {
      // The first run loads and compiles what the feature needs.
      await cost(feature, 1);
      const theirs = await cost(feature, 1);
      const ours = await cost(feature, 10);
      const work = `The window: ${feature.work}`;
      rows.push({ work, baseline: "A tenth of it", unit: "ms", ours, theirs, maxRatio: MAX_RATIO });
    }
    return rows;
  } catch (error) {
    await app.screenshot("test-results/bench.png");
    throw error;
  } finally {
    await app.close();
    model.close();
    await home.close();
  }
}
