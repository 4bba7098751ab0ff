// Opening a long chat and a short one, from the sidebar and from search.
import { withControl } from "../../tests/window/locator.mjs";
import { interleave, median } from "../support.mjs";
import { areaOf, pointAt } from "./places.mjs";

const OPENINGS = 9;
const JUMPS = 3;

/** A strip down the text of the transcript, which is quicker to read than all of it. */
async function stripOf(app) {
  const log = await areaOf(app.transcript);
  const box = await areaOf(app.composer);
  return { ...log, x: box.x, width: 160 };
}

/**
 * Times `act` from the blank chat, until the transcript looks as it did at rest after the first run:
 * with its code coloured, and scrolled to its place.
 */
function timer(display, app, { prepare, act, shows }) {
  let strip, finished;
  return async () => {
    await app.sidebar.press(/^New chat/);
    await app.transcript.goes();
    await prepare();
    await app.painted();
    await display.still();
    if (finished) return display.timeUntil(strip, finished, act);
    act();
    await shows();
    await app.painted();
    strip = await stripOf(app);
    finished = await display.still(strip);
    return null;
  };
}

export async function measureOpening(display, app) {
  const opening = (title, last) =>
    timer(display, app, {
      prepare: () => pointAt(display, app.sidebar.get("button", title)),
      act: display.click,
      shows: () => app.transcript.shows(last),
    });
  const { long, short } = await interleave(OPENINGS, {
    long: opening("Long chat", "Answer 2500"),
    short: opening("Short chat", "Answer 25"),
  });

  const jump = (number) =>
    timer(display, app, {
      prepare: async () => {
        await app.composer.type(withControl("k"));
        const palette = app.get("dialog", "Search");
        await palette.get("combobox").type(`"Answer ${number}"`);
        await palette.get("option", /Long chat/).shows(`Answer ${number}`);
      },
      act: () => display.press("enter"),
      shows: () => app.transcript.shows(`Answer ${number}`),
    });
  const { far, near } = await interleave(JUMPS, { far: jump(30), near: jump(2490) });

  const sides = (ours, theirs) => ({ unit: "ms", ours: median(ours), theirs: median(theirs) });
  return [
    {
      work: "Opening a chat of 10,000 messages",
      baseline: "One of 100",
      ...sides(long, short),
      maxRatio: 1.5,
    },
    { work: "A jump from search, 9,900 messages back", baseline: "40 back", ...sides(far, near) },
  ];
}
