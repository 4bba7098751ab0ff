import assert from "node:assert/strict";

import { hermes, homeWith } from "../support/command.mjs";
import { lastSent, startModel } from "../support/scripted-model.mjs";
import { windowTest } from "./desktop.mjs";
import { KEY, withControl } from "./locator.mjs";

const numbering = ({ messages }, index) => ({ text: `${messages.at(-1).content} #${index}` });

async function output(home, ...args) {
  const { code, stdout, stderr } = await hermes(home, ["sessions", ...args]);
  assert.equal(code, 0, stderr);
  return stdout;
}

windowTest(
  "a retry that the provider refuses leaves the answer, in search too",
  async (t, open) => {
    const long = `${"A long paragraph.\n\n".repeat(60)}The marmalade is ready.`;
    const { home } = await homeWith(t, (_, index) =>
      index === 0 ? { text: long } : { status: 400, error: "refused today" },
    );
    const app = await open(home);
    await app.say("Write at length");
    await app.get("article", "Hermes").press("Retry from here");
    await app.transcript.shows("refused today");
    assert.match(await output(home, "search", "marmalade"), /marmalade/);

    await app.get("group", "Version 2 of 2").press("Previous version");
    await app.transcript.shows("The marmalade is ready.");
    await app.transcript.lacks("refused today");
    const arrow = app.get("group", "Version 1 of 2").get("button", "Previous version");
    await arrow.hasFocus();
    await app.painted();
    assert.ok(await arrow.read((it) => it.getBoundingClientRect().top > 48), "it is still in view");
  },
);

windowTest(
  "each version keeps what followed, for the model, search and export",
  async (t, open) => {
    const { home, model } = await homeWith(t, numbering);
    const other = await startModel(() => ({ text: "A second opinion" }));
    t.after(other.close);
    home.config(
      `${model.config}providers:\n  other: {base_url: "${other.url}", models: {wise: {}}}\n`,
    );
    let app = await open(home);
    const answers = async (text) => {
      await app.transcript.shows(text);
      await app.get("button", "Stop").goes();
    };
    await app.say("tea");
    await answers("tea #0");
    await app.say("biscuits");
    await answers("biscuits #1");

    await app.get("article", "You").press("Edit and resend");
    await app.get("textbox", "Edited message").replace(`coffee${KEY.enter}`);
    await answers("coffee #2");
    await app.get("group", "Version 2 of 2").get("button", "Previous version").type(KEY.enter);
    await app.get("group", "Version 1 of 2").get("button", "Previous version").hasFocus();
    await app.say("milk");
    await answers("milk #3");
    assert.deepEqual(lastSent(model), ["tea", "tea #0", "biscuits", "biscuits #1", "milk"]);

    await app.get("article", "Hermes").get("button", "Retry with another model").type(KEY.enter);
    await app.get("menuitemradio", "wise").click();
    await answers("A second opinion");
    assert.deepEqual([other.requests.at(-1).model, lastSent(other)], ["wise", ["tea"]]);
    await app.get("button", "Model: wise").appears();
    await app.get("group", "Version 3 of 3").appears();

    // Undoing takes back only the version that is shown.
    await app.say("/undo");
    await app.composer.holds("tea");
    await app.say(" with lemon");
    await answers("A second opinion");
    await app.get("group", "Version 3 of 3").appears();

    await app.close();
    app = await open(home);
    await app.composer.type(withControl("k"));
    await app.dialog.get("combobox").type("biscuits");
    await app.dialog.get("option", /biscuits #1/).click();
    await app.get("group", "Version 1 of 3").appears();
    await app.transcript.shows("milk #3");

    const { messages, versions } = JSON.parse(
      await output(home, "export", "tea", "--format", "json"),
    );
    assert.deepEqual([messages.length, ...versions.map((it) => it.messages.length)], [6, 2, 2]);
    assert.match(
      await output(home, "export", "tea"),
      /milk #3.*# Other version 1.*coffee #2.*lemon/s,
    );
  },
);
