import assert from "node:assert/strict";
import { readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { test } from "node:test";

import { appImage, USER_ENV } from "../support/appimage.mjs";
import { hermes, homeWith, start } from "../support/command.mjs";
import { status } from "../support/gateway.mjs";
import { scriptedServerPath, serversConfig } from "../support/programs.mjs";
import { scratch } from "../support/scratch.mjs";
import { inOrder } from "../support/scripted-model.mjs";
import { startSite, allowing } from "../support/site.mjs";

/** Servers and the browser inherit only a few variables, of which this is one. */
const FEW = ["XDG_DATA_DIRS"];

async function succeed(home, program, args, env) {
  const running = start(home, program, args, { ...USER_ENV, ...env });
  running.child.stdin.end();
  const { code, stdout, stderr } = await running.ended;
  assert.equal(code, 0, stderr);
  return stdout;
}

test("no server, command or browser gets an AppImage's paths, and the user's stay", async (t) => {
  const site = await startSite(t, { "/": "Hello" });
  const calls = [
    { name: "terminal", arguments: { command: "./command" } },
    { name: "browser_navigate", arguments: { url: `http://${site.host}/` } },
  ];
  const { home, model } = await homeWith(t, inOrder({ calls }, { text: "Done." }));
  const image = appImage(home);
  const serve = `exec node ${scriptedServerPath}`;
  const servers = {
    plain: { command: image.witness("plain", serve) },
    asking: { command: image.witness("asking", serve), env: { PYTHONPATH: "${PYTHONPATH}" } },
  };
  image.witness("command");
  const browser = `browser: {program: ${image.witness("browser")}}\n`;
  home.config(model.config + serversConfig(servers) + browser + allowing(site.host));

  await succeed(home, image.file, ["--command", "chat", "--yolo", "-q", "go"]);
  await image.sawNoBundle("plain", FEW);
  await image.sawNoBundle("asking", [...FEW, "PYTHONPATH"]);
  await image.sawNoBundle("browser", FEW);
  assert.equal((await image.sawNoBundle("command")).PWD, home.root);
});

test("the gateway and its service run the AppImage, not the mount that ends with it", async (t) => {
  const { home } = await homeWith(t, inOrder());
  home.after(() => hermes(home, ["gateway", "stop"]));
  const image = appImage(home);
  const command = home.path("hermes");
  symlinkSync(image.file, command);

  await succeed(home, command, ["gateway", "start"]);
  assert.match(home.read("launches"), /^--command --profile default gateway run --detached$/m);
  await succeed(home, command, ["gateway", "stop"]);

  const units = home.path(".config/systemd/user");
  const startUnit = `eval "exec $(sed -n 's/^ExecStart=//p' ${units}/*)" </dev/null >/dev/null 2>&1 &`;
  image.witness("bin/systemctl", `[ "$2" = restart ] || exit 0\n${startUnit}`);
  const PATH = `${home.path("bin")}:${home.env.PATH}`;
  await succeed(home, command, ["gateway", "install"], { PATH });
  const unit = home.read(`.config/systemd/user/${readdirSync(units)[0]}`);
  assert.ok(unit.includes(`ExecStart="${image.file}" --command --profile default gateway run\n`));
  assert.ok(unit.includes(`"PATH=${PATH}"`) && !unit.includes(image.mount), unit);
  await image.sawNoBundle("bin/systemctl");
  assert.ok((await status(home)).gateway.pid);
});

test("another program's APPDIR and APPIMAGE are not taken for ours", async (t) => {
  const home = scratch(t);
  home.write("editor/AppRun");
  const env = { APPDIR: home.path("editor"), APPIMAGE: home.write("Editor.AppImage") };
  assert.doesNotMatch((await hermes(home, ["update"], { env })).stdout, /AppImage/);
});

test("update replaces the AppImage with a newer one, and with nothing else", async (t) => {
  const home = scratch(t);
  const image = appImage(home);
  const before = home.read("Hermes.AppImage");
  const update = (...args) => start(home, image.file, ["--command", "update", ...args]).ended;
  const advice = (await update()).stdout;
  assert.ok(advice.includes(`came from the AppImage ${image.file}`), advice);
  assert.match(advice, /hermes update \.\/NEWER\.AppImage/);

  home.write("page.AppImage", "<html>Not found</html>");
  assert.match((await update("--yes", "page.AppImage")).stderr, /is not the \.AppImage file/);
  assert.match((await update("--yes", "absent")).stderr, /absent could not be read/);
  assert.equal((await update("--yes")).code, 1);
  assert.equal(home.read("Hermes.AppImage"), before);

  const newer = "\x7fELF\x02\x01\x01\x00AI\x02 and the rest";
  writeFileSync(home.path("newer one"), newer);
  assert.equal((await update("--yes", "newer one")).code, 0);
  assert.equal(home.read("Hermes.AppImage"), newer);
});
