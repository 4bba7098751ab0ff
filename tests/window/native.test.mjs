// What lies around the page: the menus, the window's place and its focus.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";

import { homeWith, start } from "../support/command.mjs";
import { startKeyring } from "../support/keyring.mjs";
import { desktopProgram } from "../support/programs.mjs";
import { scratch } from "../support/scratch.mjs";
import { inOrder } from "../support/scripted-model.mjs";
import { until } from "../support/waiting.mjs";
import { desktopEnvironment, windowTest } from "./desktop.mjs";
import { managedDisplay, openInCorner, SCREEN } from "./managed-display.mjs";

const STATE = ".config/dev.hermes-desktop.hermes/.window-state.json";

const zoomIs = (app, factor) =>
  until(`the zoom is ${factor}`, async () => {
    const { width } = await app.send("GET", "/window/rect");
    return Math.abs(width / (await app.run(() => innerWidth)) - factor) < 0.02;
  });

windowTest("each shortcut acts once, and the composer keeps its own keys", async (t, open) => {
  const { home } = await homeWith(t, inOrder());
  const display = await managedDisplay(home);
  let app = await open(home, display.env);
  await display.focused("Hermes");
  await app.composer.click();

  await display.xdotool("type", "n,k=0-q");
  await app.composer.holds("n,k=0-q");
  await display.key("ctrl+a", "ctrl+x");
  await app.composer.holds("");
  await display.key("ctrl+v");
  await app.composer.holds("n,k=0-q");
  await display.key("ctrl+z");
  await app.composer.holds("");
  await display.key("ctrl+y", "shift+Return", "x");
  await app.composer.holds("n,k=0-q\nx");

  await display.key("ctrl+comma");
  await app.get("heading", "Settings").appears();
  await display.key("ctrl+n");
  await app.composer.holds("n,k=0-q\nx");
  await display.key("ctrl+k");
  await app.dialog.appears();
  await display.key("Escape");
  await app.dialog.goes();

  await app.openServers();
  await app.press("Add server");
  await app.dialog.get("textbox", "Name").click();
  await display.key("a", "ctrl+n", "ctrl+equal");
  await zoomIs(app, 1.1);
  await app.dialog.get("textbox", "Name").holds("a");
  await display.key("ctrl+0", "ctrl+minus");
  await zoomIs(app, 0.9);

  // On Windows, the keys reach the page and never the menu.
  const pressInPage = (key) =>
    app.run((key) => dispatchEvent(new KeyboardEvent("keydown", { key, ctrlKey: true })), key);
  await pressInPage("0");
  await zoomIs(app, 1);
  await pressInPage("-");
  await zoomIs(app, 0.9);

  await app.close();
  app = await open(home, display.env);
  await zoomIs(app, 0.9);
});

windowTest("the menus follow the page's language and theme", async (t, open) => {
  const { home, model } = await homeWith(t, inOrder());
  const { display, app, menuBar: bar } = await openInCorner(open, home);

  let before = await bar();
  for (const [language, help, settings] of [
    ["zh", "按键与命令", "设置"],
    ["ja", "キーとコマンド", "設定"],
    ["en", "Keys and Commands", "Settings"],
  ]) {
    home.config(`${model.config}display: {language: ${language}}\n`);
    await app.sidebar.shows(settings);
    await until("the bar has other words", async () => !before.equals(await bar()));
    await display.key("F1");
    await display.focused(help);
    await display.key("Escape");
    await display.focused("Hermes");
    await display.key("alt+f", "Down", "Down", "Return");
    await app.get("heading", settings).appears();
    await display.key("alt+f", "Return");
    await app.get("heading", settings).goes();
    before = await bar();
  }

  const isDark = async () => (await bar()).at(-1) < 128;
  assert.ok(!(await isDark()));
  home.config(`${model.config}display: {theme: dark}\n`);
  await until("the bar is dark", isDark);
});

/** Starts the app with no driver, and waits for its window. */
async function launch(home, display, env) {
  const app = start(home, desktopProgram, [], {
    ...desktopEnvironment(home),
    ...display.env,
    ...env,
  });
  const id = await display.focused("Hermes");
  const comesTo = (what, isRight) => until(what, async () => isRight(await display.geometry(id)));
  const quit = async () => {
    // The window has the focus a moment before it takes keys.
    await until("it has quit", async () => {
      await display.key("ctrl+q");
      return Promise.race([app.ended, sleep(2000)]);
    });
    assert.equal((await app.ended).code, 0);
  };
  return { id, comesTo, quit };
}

test("the window comes back where it was, unless that is out of reach", async (t) => {
  const home = scratch(t);
  const display = await managedDisplay(home);
  let app = await launch(home, display);
  await display.xdotool("windowsize", "--sync", app.id, 900, 640);
  await display.xdotool("windowmove", "--sync", app.id, 130, 90);
  const left = await display.geometry(app.id);
  await app.quit();
  const saved = JSON.parse(home.read(STATE)).main;

  app = await launch(home, display);
  await app.comesTo("it is where it was left", (now) => isDeepStrictEqual(now, left));
  await app.quit();
  const { x, y, width, height } = JSON.parse(home.read(STATE)).main;
  assert.deepEqual([x, y, width, height], [saved.x, saved.y, 900, 640]);

  const isOnScreen = ({ x, y, width, height }) =>
    x >= 0 && y >= 0 && x + width <= SCREEN.width && y + height <= SCREEN.height;
  const place = (changes) => JSON.stringify({ main: { ...saved, ...changes } });
  for (const state of [
    place({ x: 5000, y: 3000, visible: false }),
    place({ x: SCREEN.width - 5, y: SCREEN.height - 5 }),
    place({ width: 3800, height: 2100 }),
    "{ cut sho",
  ]) {
    home.write(STATE, state);
    app = await launch(home, display);
    await app.comesTo(`it is on the screen after ${state}`, isOnScreen);
    await app.quit();
  }
});

test("a second launch ends, and brings the first from behind or from the task bar", async (t) => {
  const home = scratch(t);
  const bus = await startKeyring();
  t.after(bus.close);
  const display = await managedDisplay(home);
  const app = await launch(home, display, bus.env);
  const env = { ...desktopEnvironment(home), ...display.env, ...bus.env };
  const launchAgain = async () => {
    assert.equal((await start(home, desktopProgram, [], env).ended).code, 0);
    assert.equal(await display.focused("Hermes"), app.id);
  };

  const other = spawn("xterm", ["-T", "Other", "-e", "cat"], { env, stdio: "ignore" });
  home.after(() => other.kill("SIGKILL"));
  await display.focused("Other");
  await until("its place is saved, in case of a log-out", () => existsSync(home.path(STATE)));
  await launchAgain();

  await display.xdotool("windowminimize", "--sync", app.id);
  await display.focused("Other");
  await launchAgain();
});

test("with no display, or a dead one, it says so and names the terminal's way in", async (t) => {
  const home = scratch(t);
  for (const env of [{}, { DISPLAY: home.path("gone") }, { WAYLAND_DISPLAY: home.path("gone") }]) {
    const { code, stderr } = await start(home, desktopProgram, [], env).ended;
    assert.equal(code, 1, stderr);
    assert.match(stderr, /The window cannot open: .*DISPLAY.*`hermes --tui`/);
  }
});
