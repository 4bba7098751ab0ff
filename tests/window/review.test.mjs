import assert from "node:assert/strict";
import { existsSync } from "node:fs";

import { until } from "../support/waiting.mjs";
import { opened, windowTest } from "./desktop.mjs";
import { KEY } from "./locator.mjs";
import { homeWithMigration, original } from "./thirty-files.mjs";

const BASKET = "shop/src/api/basket.ts";

windowTest("/diff opens the panel, whose editor gets even a script as text", async (t, open) => {
  const { home } = await homeWithMigration(t);
  const app = await open(home);
  await app.say("Migrate to version 2");
  await app.get("button", /^30 files changed/).appears();
  await app.get("button", "Stop").goes();
  await app.say("/diff scripts/check.sh");
  await app.dialog.shows("Permissions changed from 644 to 755");
  await app.dialog.lacks("Revert all");
  await app.dialog.press("Open in editor: scripts/check.sh");
  await until(
    "the editor has started",
    () => existsSync(home.path("edited")) && home.read("edited"),
  );
  assert.equal(home.read("edited"), `${home.path("shop/scripts/check.sh")}\n`);
  assert.deepEqual(opened(home), []);
  await app.dialog.press("Close");

  await app.say("/rollback");
  await app.transcript.shows("Reverted");
  assert.equal(home.read(BASKET), original("basket"));
});

windowTest("Retry, Edit and /undo offer to take the files back", async (t, open) => {
  const { home } = await homeWithMigration(t);
  const app = await open(home);
  const migrate = async () => {
    await app.composer.replace(`Migrate to version 2${KEY.enter}`);
    await app.get("button", /^30 files changed/).appears();
    await app.get("button", "Stop").goes();
  };
  const edit = async (text, choice) => {
    await app.get("article", "You").press("Edit and resend");
    await app.get("textbox", "Edited message").replace(text + KEY.enter);
    await app.dialog.press(choice);
    await app.transcript.shows("As you wish.");
    await app.get("button", "Stop").goes();
  };

  await migrate();
  await app.say("/undo");
  await app.composer.holds("Migrate to version 2");
  await app.press("Revert the files");
  await app.transcript.shows("Reverted");
  assert.equal(home.read(BASKET), original("basket"));

  await migrate();
  await app.get("article", "Hermes").press("Retry from here");
  await app.dialog.shows("src/api/basket.ts");
  await app.keys(KEY.escape);
  await app.dialog.goes();
  await edit("Leave it", "Keep the changes");
  assert.match(home.read(BASKET), /v2/);

  await app.get("group", "Version 2 of 2").press("Previous version");
  await app.get("group", "Version 1 of 2").appears();
  await edit("Never mind", "Revert the files");
  await app.get("group", "Version 3 of 3").appears();
  assert.equal(home.read(BASKET), original("basket"));
  await app.composer.hasFocus();
});
