// Menus and tooltips exist only while they are open, so their buttons do some of the work.
import assert from "node:assert/strict";

import { homeWith } from "../support/command.mjs";
import { windowTest } from "./desktop.mjs";
import { KEY } from "./locator.mjs";

async function openChat(t, open) {
  const { home } = await homeWith(t, () => ({ text: "Hello." }));
  const app = await open(home);
  await app.say("Hi");
  await app.transcript.shows("Hello.");
  return app;
}

const boxOf = (part) => part.read((it) => it.getBoundingClientRect().toJSON());

windowTest(
  "a menu opens at its button, by a click or a key, and gives the focus back",
  async (t, open) => {
    const app = await openChat(t, open);
    const button = app.get("button", /^Mode: /);
    const menu = app.get("menu");

    await button.click();
    await menu.get("menuitemradio", /^Plan/).hover();
    const [above, below] = [await boxOf(menu), await boxOf(button)];
    assert.ok(Math.abs(above.left - below.left) < 2 && Math.abs(above.bottom - below.top) < 10);
    await button.click();
    await menu.goes();

    for (const key of [KEY.enter, KEY.down]) {
      await button.hasFocus();
      await app.keys(key);
      await menu.get("menuitemradio", /^Plan/).hasFocus();
      await app.keys(KEY.escape);
      await menu.goes();
    }
    await button.hasFocus();
  },
);

windowTest("a tooltip follows the pointer, and goes with its button", async (t, open) => {
  const app = await openChat(t, open);
  const tooltip = app.get("tooltip");
  const hide = app.get("button", "Hide the sidebar");

  await hide.hover();
  await tooltip.shows("Hide the sidebar");
  await app.composer.hover();
  await tooltip.goes();

  await hide.hover();
  await tooltip.appears();
  await hide.click();
  await tooltip.goes();
});
