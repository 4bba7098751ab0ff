import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { dirname } from "node:path";

import { homeWith, start } from "../support/command.mjs";
import {
  desktopProgram,
  processesWith,
  publishedServer,
  repository,
  scriptedServer,
} from "../support/programs.mjs";
import { callReply, inOrder } from "../support/scripted-model.mjs";
import { until } from "../support/waiting.mjs";
import { pressCloseButton } from "./close-button.mjs";
import { desktopEnvironment, opened, windowTest } from "./desktop.mjs";
import { KEY } from "./locator.mjs";

const write = (path) => callReply("write_file", { path, content: "Green\n" });

async function answers(app, text) {
  await app.transcript.shows(text);
  await app.get("button", "Stop").goes();
}

async function chooseMode(app, name) {
  await app.press(/^Mode: /);
  await app.get("menuitemradio", new RegExp(`^${name}`)).click();
  await app.get("button", `Mode: ${name}`).appears();
}

windowTest(
  "a new chat works in a folder of its own, which is gone if it stays empty",
  async (t, open) => {
    const { home } = await homeWith(
      t,
      inOrder(write("tea.txt"), { text: "Noted." }, { text: "Hi." }),
      (home) => ({ notes: scriptedServer({ journal: home.path("journal") }) }),
    );
    const app = await open(home);
    await app.get("button", /^Working folder: New folder for this chat/).appears();
    await app.shows("from 1 server");
    const servers = processesWith(home.path("journal"));
    assert.equal(servers.length, 1);
    await app.say("Note my tea");
    await answers(app, "Noted.");
    const [folder] = readdirSync(home.path("hermes-chats"));
    assert.match(folder, /^\d{4}-\d\d-\d\d-note-my-tea$/);
    assert.equal(home.read(`hermes-chats/${folder}/tea.txt`), "Green\n");
    await app.press(/^Working folder: /);
    await app.dialog.press("Show in file manager");
    await until("it is shown", () => opened(home).includes(home.path(`hermes-chats/${folder}`)));
    await app.dialog.press("Cancel");

    await app.sidebar.press(/^New chat/);
    await app.say("Hello");
    await answers(app, "Hi.");
    assert.equal(readdirSync(home.path("hermes-chats")).length, 2);
    assert.deepEqual(processesWith(home.path("journal")), servers, "no server has started again");
    await app.close();
    const again = start(home, desktopProgram, [], desktopEnvironment(home));
    await pressCloseButton(again.child.pid);
    assert.equal((await again.ended).code, 0);
    assert.deepEqual(readdirSync(home.path("hermes-chats")), [folder]);
  },
);

windowTest(
  "Plan only reads until a click carries it out, and Ask shows each edit",
  async (t, open) => {
    const replies = [write("a.txt"), { text: "1. Write a.txt" }, write("a.txt"), { text: "Done." }];
    const { home, model } = await homeWith(
      t,
      inOrder(...replies, write("b.txt"), { text: "Both." }),
    );
    home.write("project/notes.txt");
    home.config(`${model.config}terminal: {cwd: ${home.path("project")}}\n`);
    let app = await open(home);
    await app.say("/mode plan");
    await app.get("button", "Mode: Plan").appears();
    await app.say("Note my tea");
    await answers(app, "Write a.txt");
    assert.ok(!existsSync(home.path("project/a.txt")));

    await app.press("Carry out this plan");
    await answers(app, "Done.");
    await app.get("button", "Mode: Auto").appears();
    assert.equal(home.read("project/a.txt"), "Green\n");
    // That answer was no plan.
    await chooseMode(app, "Plan");
    await app.transcript.lacks("Carry out this plan");

    await chooseMode(app, "Ask before edits");
    await app.close();
    app = await open(home);
    await app.sidebar.press("Note my tea");
    await app.get("button", "Mode: Ask before edits").appears();
    await app.say("And another");
    const card = app.get("region", "Make this change?");
    await card.shows("Green");
    assert.ok(!existsSync(home.path("project/b.txt")));
    await card.press("Allow once");
    await answers(app, "Both.");
    assert.equal(home.read("project/b.txt"), "Green\n");
  },
);

windowTest(
  "deny rules from Settings hold, and a key that restricts nothing says so",
  async (t, open) => {
    const script = inOrder(callReply("terminal", { command: "echo hi && touch x" }), {
      text: "Refused.",
    });
    const { home, model } = await homeWith(t, script);
    home.config(`${model.config}hooks: {pre_tool_call: [{command: check}]}\n`);
    const app = await open(home);
    await app.shows("restricts nothing here");
    await app.sidebar.press(/^Settings/);
    const rules = app.get("region", "Deny rules");
    await rules.shows("restricts nothing here");
    const added = { Commands: "touch*", "Files and folders": "~/taxes", Websites: "example.com" };
    for (const [list, rule] of Object.entries(added)) {
      await rules.get("textbox", `Add to ${list}`).type(rule + KEY.enter);
      await rules.get("button", `Remove ${rule}`).appears();
      assert.ok(home.read(".hermes/config.yaml").includes(rule));
    }
    await rules.press("Remove example.com");
    await until(
      "it is out of the file",
      () => !home.read(".hermes/config.yaml").includes("example.com"),
    );

    await app.sidebar.press(/^New chat/);
    await app.say("Touch it");
    await answers(app, "Refused.");
    assert.match(model.requests.at(-1).messages.at(-1).content, /touch\*/);
  },
);

// Each stop gets the next language and theme.
windowTest("a sandbox that hides a server's folder is mended with one click", async (t, open) => {
  const { home } = await homeWith(t, inOrder(), (home) => ({
    files: {
      command: "node",
      args: [publishedServer("filesystem"), home.path("papers")],
      sandbox: { read: [repository, dirname(process.execPath)] },
    },
  }));
  home.write("papers/plan.md");
  const app = await open(home);
  await app.openServers();
  await app.server("files").shows(`The sandbox hides ${home.path("papers")}`);
  await app.server("files").press("Let it read this folder");
  await app.server("files").shows("Connected");
});
