import assert from "node:assert/strict";
import { existsSync } from "node:fs";

import { appImage, USER_ENV } from "../support/appimage.mjs";
import { hermes, homeWith } from "../support/command.mjs";
import { scriptedServerPath, serversConfig } from "../support/programs.mjs";
import { inOrder } from "../support/scripted-model.mjs";
import { until } from "../support/waiting.mjs";
import { windowTest } from "./desktop.mjs";

const HANDLER = ".local/share/applications/hermes-desktop-handler.desktop";

windowTest("nothing that the window starts gets an AppImage's paths", async (t, open) => {
  const { home, model } = await homeWith(t, inOrder({ text: "[Docs](https://example.com/)" }));
  home.after(() => hermes(home, ["gateway", "stop"]));
  const image = appImage(home);
  const notes = { command: image.witness("server", `exec node ${scriptedServerPath}`) };
  home.config(model.config + serversConfig({ notes }));
  for (const name of ["bin/xdg-open", "bin/xdg-mime"]) image.witness(name);
  const env = {
    ...USER_ENV,
    PATH: `${home.path("bin")}:${home.env.PATH}`,
    SHELL: image.witness("shell", 'shift 2; exec /bin/sh "$@"'),
  };
  const app = await open(home, env, [], image.file);

  await app.say("hello");
  await app.transcript.get("link", "Docs").click();
  await image.sawNoBundle("server", ["XDG_DATA_DIRS"]);
  for (const name of ["shell", "bin/xdg-open", "bin/xdg-mime"]) await image.sawNoBundle(name);

  await until("links have a handler", () => existsSync(home.path(HANDLER)));
  assert.ok(home.read(HANDLER).includes(`\nExec=${image.file} %u\n`));
  await app.run(() => window.__TAURI_INTERNALS__.invoke("gateway_start"));
  assert.match(home.read("launches"), /^--profile default --gateway$/m);
});
