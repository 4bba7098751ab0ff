// Signed updates from a server on loopback. `TOUR_PICTURES=FOLDER` keeps a picture of each step.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { signFile, takeSigner } from "../../scripts/sign.mjs";
import { appImage } from "../support/appimage.mjs";
import { homeWith } from "../support/command.mjs";
import { scriptedServerPath } from "../support/programs.mjs";
import { installedDeb, NEWER, newKeys, releaseSite } from "../support/releases.mjs";
import { inOrder } from "../support/scripted-model.mjs";
import { gate, until } from "../support/waiting.mjs";
import { windowTest, writeProgram } from "./desktop.mjs";
import { invoke } from "./in-page.mjs";
import { managedDisplay } from "./managed-display.mjs";

const NOTES = "- Long chats open faster.\n- <b>Markup</b> in a note stays text.";

async function picture(app, name) {
  if (!process.env.TOUR_PICTURES) return;
  for (const theme of ["dark", "light"]) {
    await app.run((theme) => (document.documentElement.dataset.theme = theme), theme);
    await app.screenshot(join(process.env.TOUR_PICTURES, `update-${name}-${theme}.png`));
  }
}

/** For a button that ends the window, after which the driver could not answer. */
const pressLast = (part, name) =>
  part.get("button", name).read((button) => void setTimeout(() => button.click(), 100));

/** Builds a real program with an AppImage's mark, which starts `next`. */
function buildAppImage(home, next) {
  const file = home.write("bundle/appimage/built.AppImage");
  const source = `#include <unistd.h>\nint main(int n, char **words) { execv("${next}", words); }`;
  execFileSync("cc", ["-o", file, home.write("image.c", source)]);
  writeFileSync(file, readFileSync(file).fill("AI\x02", 8, 11));
}

windowTest(
  "an AppImage is offered a release, refuses a forged one, and restarts",
  async (t, open) => {
    const { home } = await homeWith(t, () => gate().opened);
    const image = appImage(home);
    const before = readFileSync(image.file);
    const { env, publish, pages, paths } = await releaseSite(t, home, NOTES);
    buildAppImage(home, image.witness("restarted"));
    const { entry, file, path, bytes } = publish("appimage");
    const { signature } = entry;
    entry.signature = signFile(takeSigner({ ...env, ...newKeys(home, "other") }), file, NEWER);
    const app = await open(home, env, [], image.file);

    await app.sidebar.shows("Update available");
    assert.equal(await app.dialog.text(), "");
    await app.sidebar.press(/^Update available/);
    await app.get("dialog", `Update to Hermes ${NEWER}`).shows(NOTES);
    await picture(app, "offer");
    assert.deepEqual(paths(), ["/latest.json"]);
    await app.dialog.press("Install and restart");
    await app.dialog.get("alert").shows("does not have the publisher’s signature");
    await picture(app, "forged");
    assert.deepEqual(readFileSync(image.file), before);
    assert.equal(
      (await app.run(invoke, "updates_install", { force: true })).refusal.code,
      "update_withdrawn",
    );

    entry.signature = signature;
    const whole = pages[path];
    pages[path] = { ...whole, body: bytes.subarray(0, Math.ceil(bytes.length * 0.4)) };
    await app.dialog.press("Retry");
    await app.dialog.press("Install and restart");
    await app.dialog.get("progressbar").shows("40%");
    await picture(app, "downloading");
    await app.dialog.press("Cancel");

    const slow = gate();
    pages[path] = () => slow.opened;
    await app.dialog.press("Install and restart");
    await app.dialog.press("Continue in the background");
    await app.say("work on this");
    await app.transcript.shows("Waiting for the model");
    slow.open(whole);
    await app.sidebar.press(/^Restart to update/);
    await app.dialog.press("Install and restart");
    await app.dialog.shows("Hermes is still working");
    await picture(app, "working");
    await app.dialog.press("Later");
    await app.get("button", "Stop").appears();
    await picture(app, "later");
    assert.deepEqual(readFileSync(image.file), before);

    await app.sidebar.press(/^Restart to update/);
    await app.dialog.press("Install and restart");
    await pressLast(app.dialog, "Stop and install");
    await image.sawNoBundle("restarted", []);
    assert.deepEqual(readFileSync(image.file), bytes);
  },
);

windowTest(
  "a .deb is installed once the servers have stopped, or else restarts",
  async (t, open) => {
    const { home } = await homeWith(t, inOrder(), (home) => {
      const serve = `echo $$ > ${home.path("pid")}; exec node ${scriptedServerPath}`;
      return { notes: { command: writeProgram(home, "server", serve) } };
    });
    const deb = installedDeb(home);
    const releases = await releaseSite(t, home);
    deb.build(NEWER);
    releases.publish("deb");
    const asks = (body) => {
      const check = `kill -0 "$(cat ${home.path("pid")})" 2>/dev/null && echo A server runs >&2 && exit 1`;
      writeProgram(home, "bin/pkexec", `${check}\n${body}`);
    };
    const install = async () => {
      const app = await open(home, { ...releases.env, ...deb.env }, [], deb.window);
      await app.shows("from 1 server");
      await app.sidebar.press(/^Update available/);
      await pressLast(app.dialog, "Install and restart");
      return app;
    };

    asks("echo Request dismissed >&2; exit 126");
    const app = await install();
    await app.dialog.get("alert").shows("Request dismissed");
    await picture(app, "dismissed");
    assert.equal(deb.state(), "0.0.1 installed");
    // The same program would start again, so a stand-in takes its place.
    execFileSync("mv", [writeProgram(home, "again", `touch ${home.path("ran")}`), deb.window]);
    await pressLast(app.dialog, "Restart Hermes");
    await until("it has started again", () => existsSync(home.path("ran")));
    await app.close();

    deb.restore();
    asks('shift; exec "$@"');
    await install();
    await until("the new version has started", () => existsSync(home.path("started")));
    assert.equal(deb.state(), `${NEWER} installed`);
    assert.equal(home.read("started"), `${NEWER} --profile default\n`);
  },
);

windowTest(
  "the menu and the settings check, and the automatic check is switched",
  async (t, open) => {
    const { home, model } = await homeWith(t, inOrder());
    home.config(`${model.config}updates: {check_automatically: false}\n`);
    const { env, pages, paths } = await releaseSite(t, home);
    const display = await managedDisplay(home);
    const app = await open(home, { ...env, ...display.env }, [], appImage(home).file);
    await display.focused("Hermes");
    await app.sidebar.press(/^Settings/);
    const automatic = app.get("switch", "Check for updates automatically");
    await automatic.isChecked(false);

    await display.key("alt+h", "Down", "Down", "Return");
    await app.get("dialog", "Could not check for updates").shows("HTTP 404");
    await picture(app, "unreachable");
    const { version } = (await app.run(invoke, "settings_get", {})).value;
    pages["/latest.json"] = { json: { version, platforms: {} } };
    await app.dialog.press("Close");
    await app.press("Check for updates");
    await app.get("dialog", "Hermes is up to date").shows(version);
    await picture(app, "newest");
    await app.dialog.press("Close");
    assert.equal(paths().length, 2);

    await automatic.click();
    await until("it checks by itself", () => paths().length === 3);
    assert.match(home.read(".hermes/config.yaml"), /check_automatically: true/);
    await picture(app, "settings");
  },
);

windowTest("with no release address, nothing shows and nothing is contacted", async (t, open) => {
  const { home } = await homeWith(t, inOrder());
  const { env, site } = await releaseSite(t, home);
  const display = await managedDisplay(home);
  const without = { ...env, ...display.env, HERMES_UPDATE_URL: undefined, HTTPS_PROXY: site.url };
  const app = await open(home, without, [], appImage(home).file);
  await display.focused("Hermes");
  await app.sidebar.press(/^Settings/);
  await app.shows("Version");
  assert.equal((await app.run(invoke, "updates_check", {})).refusal.code, "update_unavailable");

  await display.key("alt+h", "Down", "Down", "Return");
  await until("About has the item's place", async () =>
    /^About/.test(await display.focusedTitle()),
  );
  assert.doesNotMatch(await app.run(() => document.body.innerText), /check for updates/i);
  assert.equal(site.connections, 0);
});
