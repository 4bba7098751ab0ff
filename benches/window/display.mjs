// The X server as a person's hands and eyes: real key presses and clicks in, pixels out.
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";

import x11 from "x11";

import { until } from "../../tests/support/waiting.mjs";

const Z_PIXMAP = 2;
const KEYSYMS = { backspace: 0xff08, enter: 0xff0d, control: 0xffe3 };
const TIMEOUT_MS = 30_000;
const STILL_MS = 700;

/** The edges of letters and icons come out a shade different from one paint to the next. */
function isAlike(one, other) {
  for (let at = 0; at < one.length; at += 1) {
    if (at % 4 < 3 && Math.abs(one[at] - other[at]) > 64) return false;
  }
  return true;
}

export async function openDisplay() {
  const { client, screen, min_keycode, max_keycode } = await promisify(x11.createClient)({});
  const [{ root, pixel_width, pixel_height }] = screen;
  const ask = (request, ...args) => promisify(client[request]).call(client, ...args);
  const input = await ask("require", "xtest");
  const damage = await ask("require", "damage");
  const keymap = await ask("GetKeyboardMapping", min_keycode, max_keycode - min_keycode);
  const codeOf = (key) =>
    min_keycode + keymap.findIndex(([plain]) => plain === (KEYSYMS[key] ?? key.codePointAt(0)));
  const fake = (kind, detail, x = 0, y = 0) => input.FakeInput(kind, detail, 0, root, x, y);
  const changes = client.AllocID();
  damage.Create(changes, root, damage.ReportLevel.NonEmpty);

  const whole = { x: 0, y: 0, width: pixel_width, height: pixel_height };
  const picture = async ({ x, y, width, height } = whole) =>
    (await ask("GetImage", Z_PIXMAP, root, x, y, width, height, 0xffffffff)).data;

  return {
    picture,
    close: () => client.terminate(),
    pointAt: ({ x, y }) => fake(input.MotionNotify, 0, Math.round(x), Math.round(y)),

    click() {
      fake(input.ButtonPress, 1);
      fake(input.ButtonRelease, 1);
    },

    /** Presses the keys together. */
    press(...keys) {
      for (const key of keys) fake(input.KeyPress, codeOf(key));
      for (const key of keys.toReversed()) fake(input.KeyRelease, codeOf(key));
    },

    /** The milliseconds from `act()` until `area` holds `expected`. It looks after each paint. */
    async timeUntil(area, expected, act) {
      const signal = AbortSignal.timeout(TIMEOUT_MS);
      if (isAlike(expected, await picture(area))) throw new Error("It was on the screen already.");
      const start = performance.now();
      act();
      for (;;) {
        const painted = once(client, "event", { signal }).catch(() => null);
        damage.Subtract(changes, 0, 0);
        if (isAlike(expected, await picture(area))) return performance.now() - start;
        if (!(await painted)) throw new Error("What was expected never came on the screen.");
      }
    },

    /** The picture of `area`, once it has stopped changing. */
    still: (area) =>
      until("the screen is still", async () => {
        const before = await picture(area);
        await sleep(STILL_MS);
        return before.equals(await picture(area)) && before;
      }),

    /** The smallest area outside which two pictures of the whole screen are the same. */
    difference(one, other) {
      let left = Infinity;
      let top = Infinity;
      let right = -1;
      let bottom = -1;
      for (let at = 0; at < one.length / 4; at += 1) {
        if (one.readUInt32LE(at * 4) === other.readUInt32LE(at * 4)) continue;
        const x = at % pixel_width;
        const y = Math.floor(at / pixel_width);
        [left, right] = [Math.min(left, x), Math.max(right, x)];
        [top, bottom] = [Math.min(top, y), y];
      }
      return right < 0
        ? null
        : { x: left, y: top, width: right - left + 1, height: bottom - top + 1 };
    },
  };
}
