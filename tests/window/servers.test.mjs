import assert from "node:assert/strict";
import { rmSync } from "node:fs";

import { homeWith } from "../support/command.mjs";
import { processesWith, scriptedServer, serversConfig } from "../support/programs.mjs";
import { scratch } from "../support/scratch.mjs";
import { inOrder, offeredTools } from "../support/scripted-model.mjs";
import { gate, until } from "../support/waiting.mjs";
import { opened, windowTest, writeProgram } from "./desktop.mjs";
import { everything, invoke } from "./in-page.mjs";
import { KEY } from "./locator.mjs";

const starts = (home) => home.journal("journal").filter(({ method }) => method === "start").length;
const journaled = (home, options, keys) =>
  scriptedServer({ journal: home.path("journal"), ...options }, keys);

windowTest("a broken save raises a banner, and the servers run on", async (t, open) => {
  const home = scratch(t);
  const good = serversConfig({ notes: journaled(home) });
  home.config(good);
  const app = await open(home);
  await app.openServers();
  await app.server("notes").shows("Connected");

  home.config(`${good}mcp_servers: {}\n`);
  await app.get("alert").shows("error at line 3, column 1");
  await app.get("alert").press("Open file");
  await until("the file is opened", () => opened(home).length > 0);
  assert.deepEqual(opened(home), [home.path(".hermes/config.yaml")]);
  await app.server("notes").shows("Connected");

  home.config(good);
  await app.get("alert").goes();
  assert.equal(starts(home), 1);
});

windowTest("with automatic reload off, a change waits for Reload", async (t, open) => {
  const home = scratch(t);
  home.config(serversConfig({ notes: journaled(home) }));
  const app = await open(home);
  await app.sidebar.press(/^Settings/);
  await app.get("switch", "Reload servers automatically").click();
  await app.get("switch", "Reload servers automatically").isChecked(false);
  await app.openServers();
  await app.server("notes").shows("Connected");

  await app.server("notes").get("switch").click();
  await app.shows("Changes are waiting");
  await app.server("notes").shows("Connected");
  await app.press("Reload");
  await app.shows("Removed: notes");
  await app.lacks("Changes are waiting");
  await until("the server has ended", () => processesWith(home.path("journal")).length === 0);
});

windowTest("a server that a turn holds stops after it, or on Stop now", async (t, open) => {
  const { home, model } = await homeWith(
    t,
    () => gate().opened,
    (home) => ({ notes: journaled(home) }),
  );
  const app = await open(home);
  await app.shows("7 tools from 1 server");
  await app.say("take your time");
  await until("the model is asked", () => model.requests.length === 1);

  await app.openServers();
  const row = app.server("notes");
  await row.get("switch").click();
  await row.shows("Stops after this turn");
  assert.equal(processesWith(home.path("journal")).length, 1);
  await row.press("Stop now");
  await row.get("status", "Off").appears();
  await until("the server has ended", () => processesWith(home.path("journal")).length === 0);
});

windowTest("a slow server is waited for, and one that exits says why", async (t, open) => {
  const home = scratch(t);
  home.config(
    serversConfig({
      slow: journaled(home, { startWhen: home.path("ready") }, { connect_timeout: 2 }),
      broken: scriptedServer({ exit: { code: 3, stderr: "no licence file" } }),
    }),
  );
  const app = await open(home);
  await app.openServers();

  const broken = app.server("broken");
  await broken.get("alert").shows("The server exited with code 3");
  await broken.get("alert").shows("no licence file");
  await broken.get("button", "Retry").appears();
  await broken.get("switch").isChecked(true);

  await app.server("slow").press("Keep waiting");
  await app.server("slow").shows("Connecting");
  home.write("ready");
  await app.server("slow").shows("Connected");
  assert.equal(starts(home), 1);
});

windowTest("a server's page switches tools, shows its log, and removes it", async (t, open) => {
  const { home, model } = await homeWith(t, inOrder({ text: "Noted." }), (home) => ({
    notes: journaled(home, { stderr: "warming up\n" }),
  }));
  const app = await open(home);
  await app.openServers();
  await app.press("notes");
  await app.get("searchbox", "Filter tools").type("crash");
  await app.get("radiogroup", "Permission for echo").goes();
  await app.get("radiogroup", "Permission for crash").get("radio", "Off").click();
  await app.shows("6 of 7 tools");

  await app.get("tab", "Logs").click();
  const log = app.get("log", "Logs");
  await log.shows("warming up");
  await app.press("Restart");
  await until("the log follows", async () => (await log.text()).split("stderr").length === 3);
  await app.get("status", "Connected").appears();

  await app.sidebar.press(/^New chat/);
  await app.say("hello");
  await app.transcript.shows("Noted.");
  assert.deepEqual(
    offeredTools(model.requests[0]).filter((name) => name.startsWith("mcp__")),
    ["echo", "fail", "inspect", "peek", "reply", "wait"].map((name) => `mcp__notes__${name}`),
  );

  await app.openServers();
  await app.press("notes");
  await app.press("Remove");
  await app.get("alertdialog").press("Remove");
  await app.shows("No servers yet");
  assert.doesNotMatch(home.read(".hermes/config.yaml"), /notes/);
});

windowTest("a typed secret lands in .env, and never comes back to the page", async (t, open) => {
  const home = scratch(t);
  home.config(serversConfig({ unset: scriptedServer({}, { env: { KEY: "${NOTES_KEY}" } }) }));
  const app = await open(home);
  await app.openServers();
  await app.get("textbox", "Value of NOTES_KEY").type(`hush-one-0123456789${KEY.enter}`);
  await app.server("unset").shows("Connected");

  await app.press("Add server");
  await app.dialog.get("radio", "JSON or YAML").click();
  const pasted = scriptedServer({}, { env: { API_TOKEN: "hush-two-0123456789" } });
  await app.dialog.get("textbox", "Server entry").type(JSON.stringify({ mcpServers: { pasted } }));
  await app.dialog.press("Save");
  await app.server("pasted").shows("Connected");

  await app.press("pasted");
  await app.get("tab", "Settings").click();
  await app.press("Add variable");
  await app.keys(`door${KEY.tab}hush-three-0123456789${KEY.tab} `);
  await app.press("Save");
  await app.get("status", "Saved").appears();

  assert.deepEqual(home.read(".hermes/.env").match(/hush-[a-z]+/g), [
    "hush-one",
    "hush-two",
    "hush-three",
  ]);
  const answers = await Promise.all(
    ["mcp_list", "mcp_draft", "mcp_text", "mcp_log", "settings_get"].map((command) =>
      app.run(invoke, command, { name: "pasted" }),
    ),
  );
  assert.ok(answers.every((answer) => "value" in answer));
  const seen = [
    home.read(".hermes/config.yaml"),
    await app.run(everything),
    JSON.stringify(answers),
  ];
  assert.doesNotMatch(seen.join(), /hush-/);
});

windowTest(
  "edits to a server's settings outlast a look at another tab or screen",
  async (t, open) => {
    const home = scratch(t);
    home.config(serversConfig({ notes: scriptedServer() }));
    const app = await open(home);
    await app.openServers();
    await app.press("notes");
    await app.get("tab", "Settings").click();
    await app.press("Advanced");
    await app.get("switch", "Tell it the working folder").click();
    await app.get("switch", "Let it use the model").click();

    await app.get("tab", "Tools").click();
    await app.get("button", "Save").goes();
    const marked = app.get("tab", "Settings").get("img", "Not saved yet");
    await marked.appears();
    await app.sidebar.press("Budgets");
    await app.openServers();
    await app.press("notes");
    await marked.appears();
    await app.get("tab", "Settings").click();
    await app.press("Save");
    await app.get("status", "Saved").appears();
    await marked.goes();
    const { value } = await app.run(invoke, "mcp_draft", { name: "notes" });
    assert.deepEqual([value.roots, value.no_sampling], [true, true]);
  },
);

windowTest("a server that dies is shown reconnecting, and comes back", async (t, open) => {
  const home = scratch(t);
  const { args } = scriptedServer();
  const command = writeProgram(
    home,
    "fragile",
    `[ -e '${home.path("down")}' ] && exit 3\nexec node "$@"`,
  );
  home.config(serversConfig({ notes: { command, args } }));
  const app = await open(home);
  await app.openServers();
  await app.press("notes");
  await app.press("Inspect crash");
  home.write("down");
  await app.press("Run");
  await app.get("status", "Reconnecting").appears();
  await app.get("timer").shows("Trying again in");
  await app.get("region", "Call").shows("out of memory");
  rmSync(home.path("down"));
  await app.get("status", "Connected").appears();
});
