import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";

import { until } from "../../support/waiting.mjs";
import { invoke } from "../in-page.mjs";
import { accessibilityFaults, isAtRest, layoutFaults } from "./in-page.mjs";

const AXE = readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");

// To look at the screens: TOUR_PICTURES names a folder that gets a picture of each stop.
const { TOUR_PICTURES, TOUR_SIZE = "800x600" } = process.env;
const [width, height] = TOUR_SIZE.split("x").map(Number);

/** Every pair of a language and a theme, in an order that changes both at each step. */
export const APPEARANCES = [
  ["en", "light"],
  ["zh", "dark"],
  ["ja", "light"],
  ["en", "dark"],
  ["zh", "light"],
  ["ja", "dark"],
];

/** What is wrong with the window as it stands. */
export async function faultsOf(app) {
  if (!(await app.run(() => "axe" in window))) {
    await app.send("POST", "/execute/sync", { script: `${AXE}; return null`, args: [] });
  }
  return [...(await app.run(accessibilityFaults)), ...(await app.run(layoutFaults))];
}

async function setAppearance(app, [language, theme]) {
  const worn = await app.run(() => [
    document.documentElement.lang,
    document.documentElement.dataset.theme,
  ]);
  const set = async (key, value) =>
    assert.ok("value" in (await app.run(invoke, "settings_set", { preference: { key, value } })));
  if (!worn[0].startsWith(language)) await set("language", language);
  if (worn[1] !== theme) await set("theme", theme);
  await until(`the page rests in ${language}, ${theme}`, () => app.run(isAtRest, language, theme));
}

/**
 * Follows `route(t, open, check)`, which steers in English and calls `check(app, name)` at each
 * stop. `appearancesAt(number)` gives the looks in which that stop is checked. A state in which the look
 * cannot be changed is given to `check` as a function that brings it about, and returns its undoing.
 */
export async function tour(t, open, route, appearancesAt) {
  const faults = [];
  let stops = 0;
  const openSmall = async (...args) => {
    const app = await open(...args);
    await app.resize(width, height);
    return app;
  };
  const check = async (app, name, spoil) => {
    const looks = appearancesAt(stops++);
    for (const look of looks) {
      await setAppearance(app, look);
      const mend = await spoil?.();
      const place = [name, ...look].join(" ");
      faults.push(...(await faultsOf(app)).map((fault) => `${place}: ${fault}`));
      if (TOUR_PICTURES) await app.screenshot(join(TOUR_PICTURES, `${place}.png`));
      await mend?.();
    }
    await setAppearance(app, ["en", looks.at(-1)[1]]);
  };
  await route(t, openSmall, check).catch((error) => {
    for (const fault of faults) t.diagnostic(fault);
    throw error;
  });
  assert.equal(faults.length, 0, faults.join("\n"));
}
