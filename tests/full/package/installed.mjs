// Run by install.sh, once the package is installed. The last test removes it.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { test } from "node:test";

import { homeWith, start } from "../../support/command.mjs";
import { startKeyring } from "../../support/keyring.mjs";
import { scratch } from "../../support/scratch.mjs";
import { inOrder } from "../../support/scripted-model.mjs";
import { startSite } from "../../support/site.mjs";
import { desktopEnvironment, windowTest } from "../../window/desktop.mjs";

const output = (program, ...args) => execFileSync(program, args, { encoding: "utf8" });

windowTest("xdg-open and gio bring a link to its setup card", async (t, open) => {
  const bus = await startKeyring();
  t.after(bus.close);
  const { home } = await homeWith(t, inOrder());
  const app = await open(home, bus.env);
  await app.composer.appears();

  const env = { ...desktopEnvironment(home), ...bus.env, PATH: "/usr/bin:/bin" };
  for (const [opener, name, title] of [
    [["xdg-open"], "filesystem", /^Set up File/],
    [["gio", "open"], "linear", /^Set up Linear/],
  ]) {
    const args = [...opener.slice(1), `hermes://mcp/install?name=${name}`];
    const { code, stderr } = await start(home, opener[0], args, env).ended;
    assert.equal(code, 0, stderr);
    await app.get("dialog", title).press("Cancel");
    await app.dialog.goes();
  }
  assert.ok(!existsSync(home.path(".local/share/applications/hermes-desktop-handler.desktop")));
});

test("hermes update installs a newer .deb and no other package, and removal is clean", async (t) => {
  const home = scratch(t);
  output("dpkg-deb", "--raw-extract", process.env.DEB, home.path("tree"));
  const control = home.read("tree/DEBIAN/control");
  const repack = (file, field, value) => {
    const changed = control.replace(new RegExp(`^${field}: .*`, "m"), `${field}: ${value}`);
    home.write("tree/DEBIAN/control", changed);
    output("dpkg-deb", "-Znone", "--build", home.path("tree"), home.path(file));
  };
  repack("other.deb", "Package", "other");
  repack("newer.deb", "Version", "99.0.0");
  const env = { APT_CONFIG: home.write("apt.conf", 'APT::Install-Recommends "false";\n') };
  // A release build takes its release address and key from nowhere but its build.
  Object.assign(env, {
    HERMES_UPDATE_URL: (await startSite(t)).url,
    HERMES_UPDATE_PUBLIC_KEY: "a2V5",
  });
  const update = (...args) => start(home, "/usr/bin/hermes", ["update", ...args], env).ended;

  assert.match((await update()).stdout, /package hermes-desktop.*apt-get install .*NEWER\.deb/s);
  assert.match((await update("--yes", "other.deb")).stderr, /is not the \.deb file/);
  const { code, stdout, stderr } = await update("--yes", "newer.deb");
  assert.equal(code, 0, stdout + stderr);
  assert.equal(output("dpkg-query", "-Wf", "${Version}", "hermes-desktop"), "99.0.0");

  const files = output("dpkg", "--listfiles", "hermes-desktop").match(/^.*hermes.*$/gm);
  output("dpkg", "--remove", "hermes-desktop");
  assert.deepEqual(files.filter(existsSync), []);
});
