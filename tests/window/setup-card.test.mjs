import assert from "node:assert/strict";

import { scriptedTransport, writeCatalog } from "../support/catalog.mjs";
import { homeWith } from "../support/command.mjs";
import { inOrder } from "../support/scripted-model.mjs";
import { windowTest } from "./desktop.mjs";

/** Whether the element's top and bottom edges are both on screen and uncovered. */
function isInView(element) {
  const { x, width, top, bottom } = element.getBoundingClientRect();
  return [top + 1, bottom - 1].every((y) =>
    element.contains(document.elementFromPoint(x + width / 2, y)),
  );
}

windowTest(
  "a catalog entry's card shows its command and Connect in a small window",
  async (t, open) => {
    const { home } = await homeWith(t, inOrder());
    const app = await open(home, {}, ["hermes://mcp/install?name=filesystem"]);
    const parts = [
      app.get("group", "What runs"),
      app.dialog.get("textbox", "Folder"),
      app.dialog.get("button", "Connect"),
    ];
    for (const [width, height] of [
      [1080, 640],
      [720, 520],
    ]) {
      await app.resize(width, height);
      await app.painted();
      for (const part of parts)
        assert.ok(await part.read(isInView), `${part} at ${width}×${height}`);
    }
  },
);

windowTest("Connect comes into view only after the end of a long command", async (t, open) => {
  const { home } = await homeWith(t, inOrder());
  writeCatalog(home, { long: { transport: scriptedTransport({ stderr: "word ".repeat(500) }) } });
  const app = await open(home, {}, ["hermes://mcp/install?name=long"]);
  await app.resize(720, 520);
  const connect = app.dialog.get("button", "Connect");
  assert.equal(await connect.read(isInView), false);
  await connect.read((button) => button.scrollIntoView());
  assert.equal(await connect.read(isInView), true);
});
