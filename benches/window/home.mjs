import { copyFileSync } from "node:fs";

import { scriptedServer, serversConfig } from "../../tests/support/programs.mjs";
import { desktopEnvironment } from "../../tests/window/desktop.mjs";
import { benchHome, seededDatabase } from "../support.mjs";

export const SERVERS = 20;
const MESSAGES = 1_000_000;

/** A home with 20 servers, which are Node programs, and a million saved messages. */
export function crowdedHome(model) {
  const home = benchHome();
  const server = scriptedServer({ journal: home.path("journal") });
  const servers = Array.from({ length: SERVERS }, (_, number) => [`server${number}`, server]);
  home.config(model.config + serversConfig(Object.fromEntries(servers)));
  copyFileSync(seededDatabase(MESSAGES), home.path(".hermes/state.db"));
  // A blinking caret would wake either window, and make no two pictures the same. With blinking
  // switched off altogether, WebKit prepares a frame 60 times a second.
  home.write(".config/gtk-3.0/settings.ini", "[Settings]\ngtk-cursor-blink-time=3600000\n");
  return home;
}

/** Compiling shaders at each launch would add to both sides, and so flatter the ratio. */
export const environmentOf = (home) => ({
  ...desktopEnvironment(home),
  MESA_SHADER_CACHE_DISABLE: "false",
});

/** How often a server has been asked for its tools. */
export const listings = (home) =>
  home.journal("journal").filter(({ method }) => method === "tools/list").length;
