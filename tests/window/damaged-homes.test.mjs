import assert from "node:assert/strict";

import { hermes, homeWith } from "../support/command.mjs";
import { contentsOf, damageDatabase, DAMAGE, smallDisk } from "../support/damage.mjs";
import { calling, followsJson } from "../support/json-model.mjs";
import { scriptedServer } from "../support/programs.mjs";
import { until } from "../support/waiting.mjs";
import { windowTest, writeProgram } from "./desktop.mjs";

async function usedHome(t) {
  const { home } = await homeWith(t, followsJson, (it) => ({
    s: scriptedServer({ journal: it.path("journal") }),
  }));
  assert.equal((await hermes(home, ["chat", "-q", "first words"])).code, 0);
  return home;
}

/** The driver starts the window, so it is the driver that enters the disk's namespace. */
async function diskForWindow(home) {
  const disk = await smallDisk(home);
  const driver = `PATH=\${PATH#*:} exec ${disk.enter.join(" ")} WebKitWebDriver "$@"`;
  writeProgram(home, ".bin/WebKitWebDriver", driver);
  return disk;
}

windowTest("a full disk is named at the start, in a chat and in an edit", async (t, open) => {
  const home = await usedHome(t);
  const disk = await diskForWindow(home);
  const before = contentsOf(disk.folder);
  const FULL = "The disk is full";
  disk.fill();
  const app = await open(home);
  await app.shows(FULL);
  assert.deepEqual(contentsOf(disk.folder), before);
  disk.free();
  await app.sidebar.press("Retry");
  await app.sidebar.shows("first words");
  await app.press("Retry");

  await app.shows("tools from 1 server");
  await app.say(calling("mcp__s__peek", { until: home.path("go") }));
  await until("the call is under way", () => home.toolCalls().length > 0);
  disk.fill();
  home.write("go");
  await app.shows(FULL);
  disk.free();
  await app.press("Retry");
  await app.transcript.shows("Outcome unknown");
  await app.transcript.press("Retry");
  await app.lacks(FULL);

  await app.openServers();
  await app.server("s").shows("Connected");
  disk.fill();
  await app.server("s").get("switch").click();
  await app.shows(FULL);
  await app.server("s").get("switch").isChecked(true);
  assert.equal(contentsOf(disk.folder)["config.yaml"], before["config.yaml"]);
});

windowTest("a read-only home is named, and its servers run", async (t, open) => {
  const home = await usedHome(t);
  (await diskForWindow(home)).makeReadOnly();
  const app = await open(home);
  await app.shows("The disk is read-only");
  await app.openServers();
  await app.server("s").shows("Connected");
});

for (const [name, words] of [
  ["garbageHeader", "state.db is damaged"],
  ["newer", "state.db was written by a newer Hermes"],
]) {
  windowTest(`a database that cannot be opened (${name}) is named, and kept`, async (t, open) => {
    const home = await usedHome(t);
    damageDatabase(home, DAMAGE[name]);
    const before = contentsOf(home.path(".hermes"));
    const app = await open(home);
    await app.shows(words);
    assert.deepEqual(contentsOf(home.path(".hermes")), before);
  });
}

windowTest("a damaged page is named when its chat is opened, and kept", async (t, open) => {
  const home = await usedHome(t);
  damageDatabase(home, DAMAGE.pageWith("first words"));
  const before = contentsOf(home.path(".hermes"));
  const app = await open(home);
  await app.sidebar.press("first words");
  await app.shows("state.db is damaged");
  await app.sidebar.press(/^New chat/);
  await app.lacks("state.db is damaged");
  await app.say("more");
  await app.shows("state.db is damaged");
  await app.composer.holds("more");
  assert.deepEqual(contentsOf(home.path(".hermes")), before);
});
