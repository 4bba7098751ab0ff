// Key press to paint in the composer, while a long reply with code streams and while none does.
import { setTimeout as sleep } from "node:timers/promises";

import { gate, until } from "../../tests/support/waiting.mjs";
import { KEY } from "../../tests/window/locator.mjs";
import { interleave, median } from "../support.mjs";
import { areaOf } from "./places.mjs";

const ROUNDS = 3;
const KEYS_IN_ROUND = 60;
/** 100 tokens a second. */
const TOKEN_LENGTH = 4;
const TOKEN_MS = 10;
/** The keys begin when this many sections, of 3,000 characters each, are on the screen. */
const HEAD_START = 6;
const DRAWS_PER_SECOND = 10;

function section(number) {
  const lines = Array.from(
    { length: 40 },
    (_, line) =>
      `    let total${line} = items.iter().filter(|it| **it > ${line}).count(); // so far`,
  );
  return (
    `## Locator ${number}\n\nThis part counts the **large** items of \`items\`, and keeps each total.\n\n` +
    `- Small ones are left out.\n- An empty list gives zero.\n\n` +
    `\`\`\`rust\nfn part${number}(items: &[u32]) {\n${lines.join("\n")}\n}\n\`\`\`\n\n`
  );
}

/** The script of a model whose reply goes on until `finish()`. */
export function longReplies() {
  let finished;
  const script = () => {
    finished = gate();
    const start = Array.from({ length: HEAD_START }, (_, number) => section(number)).join("");
    const rest = Array.from({ length: 8 }, (_, number) => section(HEAD_START + number)).join("");
    const tokens = rest.match(new RegExp(`[^]{1,${TOKEN_LENGTH}}`, "g"));
    const timed = (token, at) =>
      Promise.race([sleep(at * TOKEN_MS, token, { ref: false }), finished.opened]);
    return { text: [start + tokens.splice(0, 250).join(""), ...tokens.map(timed)] };
  };
  return { script, finish: () => finished.open("") };
}

/** Between 60 and 200 ms, as a quick typist leaves, and in step with no frame rate. */
const pauseAfter = (key) => 60 + ((key * 0.618034) % 1) * 140;

const percentile95 = (times) => times.toSorted((a, b) => a - b)[Math.ceil(times.length * 0.95) - 1];

/** Runs in the page. It counts the frames in which a reply has changed. */
function countDraws(reply) {
  let frame;
  reply.draws = 0;
  const count = () => {
    frame = undefined;
    reply.draws += 1;
  };
  const changes = new MutationObserver(() => (frame ??= requestAnimationFrame(count)));
  changes.observe(reply, { subtree: true, childList: true, characterData: true });
}

export async function measureTyping(display, app, replies) {
  await app.sidebar.press("Short chat");
  await app.transcript.shows("Answer 25");
  await app.composer.click();
  const box = await areaOf(app.composer);
  const area = { x: box.x + 8, y: box.y + 8, width: 160, height: box.height - 8 };
  const pictureOf = async (text) => {
    await app.composer.replace(text);
    await app.painted();
    return display.still(area);
  };
  const withLetter = await pictureOf("gom");
  const without = await pictureOf("go");

  const type = async () => {
    const times = [];
    for (let count = 0; count < KEYS_IN_ROUND; count += 1) {
      const [key, expected] = count % 2 ? ["backspace", without] : ["m", withLetter];
      // The pause runs from the press, since a typist does not wait for the screen.
      const pause = sleep(pauseAfter(count));
      times.push(await display.timeUntil(area, expected, () => display.press(key)));
      await pause;
    }
    return times;
  };
  const live = app.transcript.get("article", "Hermes");
  const streamed = async () => {
    const lengths = await live.readAll((it) => (it.ariaBusy ? it.textContent.length : 0));
    return lengths.at(-1);
  };
  const drawIntervals = [];
  const typeWhileStreaming = async () => {
    await app.composer.type(KEY.enter);
    await until("the reply is under way", async () => (await streamed()) > HEAD_START * 2500);
    await pictureOf("go");
    const before = await streamed();
    await live.readAll(countDraws);
    const start = performance.now();
    const times = await type();
    const elapsed = performance.now() - start;
    const draws = (await live.readAll((it) => it.draws)).at(-1);
    drawIntervals.push(elapsed / draws);
    const sent = (elapsed / TOKEN_MS) * TOKEN_LENGTH;
    if ((await streamed()) - before < sent * 0.8) throw new Error("The reply fell behind.");
    replies.finish();
    await app.get("button", "Stop").goes();
    await display.still();
    return times;
  };

  const { busy, idle } = await interleave(ROUNDS, { busy: typeWhileStreaming, idle: type });
  const row = (work, summary) => {
    const ours = summary(busy.flat());
    const theirs = summary(idle.flat());
    return { work, baseline: "The idle composer", unit: "ms", ours, theirs };
  };
  return [
    { ...row("Key press to paint while a long reply with code streams", median), maxRatio: 1.2 },
    row("The same: 95th percentile", percentile95),
    {
      work: "Time between two draws of that reply",
      baseline: "Ten a second",
      unit: "ms",
      ours: median(drawIntervals),
      theirs: 1000 / DRAWS_PER_SECOND,
      maxRatio: 1,
    },
  ];
}
