import assert from "node:assert/strict";

import { scratch } from "../support/scratch.mjs";
import { windowTest } from "./desktop.mjs";
import { faultsOf, APPEARANCES, tour } from "./tour/audit.mjs";
import { firstStart } from "./tour/first-start.mjs";

// Each stop gets the next language and theme. tests/full takes every route, in all six.
windowTest("a first start is accessible, and whole at 800×600", (t, open) =>
  tour(t, open, firstStart, (stop) => [APPEARANCES[stop % APPEARANCES.length]]),
);

windowTest("the tour's check finds what it looks for", async (t, open) => {
  const app = await open(scratch(t));
  await app.shows("are not running here");
  assert.deepEqual(await faultsOf(app), []);
  await app.run(() => {
    document.querySelector("h1").style.color = "#bbb";
    document.querySelector("[role=searchbox]").after(document.createElement("input"));
    document.querySelector("nav button").style.marginTop = "-200px";
    document.querySelector(".first-start").style.minWidth = "2000px";
  });
  const kinds = new Set((await faultsOf(app)).map((fault) => fault.split(":")[0]));
  for (const kind of ["color-contrast", "label", "is cut off", "overflows sideways"]) {
    assert.ok(kinds.has(kind), `${kind} is not among ${[...kinds]}`);
  }
});
