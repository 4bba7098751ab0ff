import assert from "node:assert/strict";
import { existsSync } from "node:fs";

import { KEY } from "../locator.mjs";
import { homeWithMigration, original } from "../thirty-files.mjs";

export async function review(t, open, check) {
  const { home } = await homeWithMigration(t);
  const path = (name) => `shop/src/api/${name}.ts`;
  const app = await open(home);
  await app.say("Migrate to version 2");
  const line = app.get("button", /^30 files changed \+52 −51/);
  await line.appears();
  await app.get("button", "Stop").goes();
  await check(app, "files changed");

  await line.type(KEY.enter);
  const files = app.dialog.get("listbox", "Changed files");
  await files.hasFocus();
  assert.equal((await files.get("option").readAll(() => 1)).length, 30);
  await app.dialog.shows("Renamed from NOTES.txt");
  await check(app, "review");

  const account = app.dialog.get("group", "Changes to src/api/account.ts");
  await files.get("option", "Changed: account.ts src/api").click();
  const texts = (part, selector) =>
    [...part.querySelectorAll(selector)].map((it) => it.textContent);
  assert.deepEqual(await account.read(texts, "mark"), ["3000", "v1", "10_000", "v2"]);
  assert.ok((await account.read(texts, ".hljs-keyword")).includes("const"));
  await account.press("Revert: src/api/account.ts");
  await files.get("option", "Reverted: account.ts src/api").appears();
  assert.equal(home.read(path("account")), original("account"));
  assert.match(home.read(path("address")), /v2/);
  await check(app, "one file reverted");

  await files.type(KEY.end);
  const isInView = (part) => part.getBoundingClientRect().top < innerHeight - 100;
  assert.ok(await app.dialog.get("group", "Changes to src/legacy.js").read(isInView));

  // The user edits one file beside the agent's change, and another on the same line.
  home.write(path("basket"), home.read(path("basket")).replace("version = 1", "version = 7"));
  const own = home.read(path("coupon")).replace("10_000", "99");
  home.write(path("coupon"), own);
  await app.dialog.press("Revert all");
  await app.dialog.shows("Left: edited since");
  await app.dialog.shows("Merged with later edits");
  assert.equal(home.read(path("basket")), original("basket").replace("version = 1", "version = 7"));
  assert.equal(home.read(path("coupon")), own);
  assert.ok(existsSync(home.path("shop/src/legacy.js")) && existsSync(home.path("shop/NOTES.txt")));
  await check(app, "all reverted");

  await app.dialog.press("Close");
  await line.hasFocus();
  await check(app, "rollback");
  await app.transcript.press("Undo");
  await app.transcript.shows("Put back the changes");
  assert.match(home.read(path("address")), /v2/);

  // The transcript is still scrolling to its end, which would move the button from under a click.
  await app.get("article", "Hermes").get("button", "Retry with another model").type(KEY.enter);
  await app.get("menu").appears();
  await check(app, "retry with another model");
  await app.get("menuitemradio", "scripted").click();
  await app.dialog.shows("Revert the files too?");
  await check(app, "offer to revert");
  await app.dialog.press("Keep the changes");
  await app.get("group", "Version 2 of 2").appears();
  await app.get("button", "Stop").goes();
  await check(app, "versions");
}
