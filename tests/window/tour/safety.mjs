import assert from "node:assert/strict";
import { existsSync, mkdirSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";

import { hermes, homeWith } from "../../support/command.mjs";
import { publishedServer } from "../../support/programs.mjs";
import { startSite } from "../../support/site.mjs";
import { until } from "../../support/waiting.mjs";
import { KEY } from "../locator.mjs";

const PLAN = "1. Read `tea.py`\n2. Brew at 95 °C\n3. Run the tests";

export async function safety(t, open, check) {
  const planned = [];
  const script = ({ messages }) => {
    if (messages.at(-1).role !== "user") return { text: "That is all." };
    return planned.length > 0 ? { calls: [planned.pop()] } : { text: PLAN };
  };
  const { home } = await homeWith(t, script, (home) => ({
    files: { command: "node", args: [publishedServer("filesystem"), home.root] },
  }));
  const site = await startSite(t, {});
  home.write(
    "project/tea.py",
    'def brew(leaves):\n    return pour(leaves, degrees=80, pot="clay")\n',
  );
  home.write("cache/index.txt");
  home.write(".ssh/id_ed25519", "made up for this test\n");
  const more = `terminal: {cwd: ${home.path("project")}}\nsecurity: {allow_private_urls: true}\n`;
  home.config(
    `${home.read(".hermes/config.yaml")}${more}hooks: {pre_tool_call: [{command: check}]}\n`,
  );

  for (const content of ["Drinks green tea.", "Wants no questions."]) {
    planned.push({ name: "memory", arguments: { target: "user", action: "add", content } });
    assert.equal((await hermes(home, ["chat", "-q", "Remember this"])).code, 0);
  }
  const app = await open(home);
  await app.shows("from 1 server");
  await check(app, "restriction that is not honoured");
  await app.press("Dismiss");

  await app.sidebar.press("Held changes 2");
  await app.dialog.shows("Wants no questions.");
  await check(app, "held changes");
  await app.dialog.press("Apply");
  await until(
    "one is left",
    async () => (await app.dialog.get("region").readAll(() => 1)).length === 1,
  );
  await app.dialog.press("Discard");
  await app.dialog.shows("No change waits");
  assert.equal(home.read(".hermes/memories/USER.md").trim(), "Drinks green tea.");
  await app.dialog.press("Close");
  await app.sidebar.lacks("Held changes");

  const chooseMode = async (name, stop) => {
    await app.press(/^Mode: /);
    await app.get("menu").appears();
    if (stop) await check(app, stop);
    await app.get("menuitemradio", new RegExp(`^${name}`)).click();
    await app.get("button", `Mode: ${name}`).appears();
  };
  const ask = async (stop, name, args, title, button = "Deny") => {
    planned.push({ name, arguments: args });
    await app.say(`Show the card: ${stop}`);
    const card = app.get("region", title);
    await card.appears();
    await check(app, stop);
    await card.press(button);
    await card.goes();
    await app.get("button", "Stop").goes();
  };

  await chooseMode("Plan", "modes");
  await app.say("How would you brew it hotter?");
  await app.get("button", "Carry out this plan").appears();
  await check(app, "plan");
  await chooseMode("Ask before edits");
  const edit = { path: "tea.py", old_string: "80", new_string: "95" };
  await ask("edit", "patch", edit, "Make this change?", "Allow once");
  await chooseMode("Auto");

  const run = (stop, command, access) =>
    ask(stop, "terminal", { command, access }, "Run this command?");
  await run("confined command", "rm -rf ../project/tea.py");
  await run("more access", "npm install", {
    network: true,
    git: true,
    write: [home.path("cache")],
  });
  await run("unconfined command", "git push", { unconfined: true });
  await ask(
    "created",
    "terminal",
    { command: "echo 'export TEA=green' > .envrc" },
    /^Keep files/,
    "Delete",
  );
  assert.ok(!existsSync(home.path("project/.envrc")));
  const key = { path: home.path(".ssh/id_ed25519") };
  await ask("credentials", "mcp__files__read_text_file", key, /keys or logins\?$/);
  await ask(
    "address",
    "web_extract",
    { urls: [`${site.url}/search?q=degrees%3D95`] },
    "Open this address?",
  );

  await app.sidebar.press(/^Settings/);
  const rules = app.get("region", "Deny rules");
  for (const rule of ["git push*", "terraform destroy*"]) {
    await rules.get("textbox", "Add to Commands").type(rule + KEY.enter);
    await rules.get("button", `Remove ${rule}`).appears();
  }
  await rules.read((it) => it.scrollIntoView());
  await check(app, "deny rules");
}

/** A machine with no sandbox, and a folder with no checkpoints. */
export async function unconfined(t, open, check) {
  const call = { name: "terminal", arguments: { command: "make" } };
  const { home, model } = await homeWith(t, () => ({ calls: [call] }));
  home.config(`${model.config}checkpoints: {enabled: false}\n`);
  // The path has the driver, and no bubblewrap.
  mkdirSync(home.path("drivers"));
  const places = process.env.PATH.split(delimiter).map((it) => join(it, "WebKitWebDriver"));
  symlinkSync(places.find(existsSync), home.path("drivers/WebKitWebDriver"));
  const app = await open(home, { PATH: home.path("drivers") });
  await app.say("Build it");
  const card = app.get("region", "Run this command?");
  await card.shows("bubblewrap package");
  await card.shows("checkpoints are switched off");
  await check(app, "command with no confinement");
  await app.sidebar.press(/^Settings/);
  const approvals = app.get("region", "Approvals");
  await approvals.shows("bubblewrap package");
  await approvals.read((it) => it.scrollIntoView());
  await check(app, "settings with no confinement");
}
