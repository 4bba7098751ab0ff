import assert from "node:assert/strict";
import { copyFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

import { homeWith } from "../support/command.mjs";
import { repository, scriptedServer } from "../support/programs.mjs";
import { inOrder, toolResults } from "../support/scripted-model.mjs";
import { until } from "../support/waiting.mjs";
import { windowTest } from "./desktop.mjs";
import { calling, openWithEverything } from "./everything.mjs";
import { invoke } from "./in-page.mjs";
import { otherProgram } from "./other-program.mjs";
import { KEY, withControl } from "./locator.mjs";

const ICON = join(repository, "icons", "128x128.png");
const fixture = (name) => join(repository, "tests", "fixtures", name);
const uriList = (paths) => paths.map((path) => `${pathToFileURL(path)}\r\n`).join("");
const said = (request) => JSON.stringify(request.messages.at(-1).content);

/** The natural widths of the pictures in `part`, once all are drawn. */
const drawn = (part) =>
  until(`${part} has drawn its pictures`, async () => {
    const widths = await part.read((it) =>
      [...it.querySelectorAll("img")].map((img) => img.naturalWidth),
    );
    return widths.length > 0 && !widths.includes(0) && widths;
  });

const chipsOf = (part) => part.get("list", "Attachments").get("listitem");
const names = (chips) => chips.readAll((chip) => chip.getAttribute("aria-label"));

windowTest(
  "a tool's picture is drawn, and nothing that a text or an id claims",
  async (t, open) => {
    let outside;
    const script = (_, index) =>
      [
        calling("get-tiny-image"),
        calling("echo", { message: `\nMEDIA:${outside}\n` }),
        {
          text: `Here:\n\nMEDIA:${outside}\n\n![mine](media://localhost/${outside})\n\nThat is all.`,
        },
      ][index];
    const { app, home, model } = await openWithEverything(t, open, script);
    // A real picture, so that only a refusal can keep it from being drawn.
    outside = home.path("private.png");
    copyFileSync(ICON, outside);
    await app.say("show me");
    await app.transcript.shows("That is all.");
    assert.deepEqual(await drawn(app.transcript), [20]);
    assert.match(toolResults(model.requests[1])[0], /MEDIA:\/\S+\.png/);

    const address = await app.transcript.read((part) => part.querySelector("img").src);
    const id = decodeURIComponent(new URL(address).pathname.slice(1));
    const [chat] = id.split("/");
    const climbs = [1, 2, 3, 4, 5].map((steps) => `${"../".repeat(steps)}private.png`);
    const crafted = [
      outside,
      `${chat}/${outside}`,
      ...climbs,
      ...climbs.map((up) => `${chat}/${up}`),
    ];
    const served = await app.run(
      async (ids) => {
        const loads = ids.map((id) => {
          const image = Object.assign(new Image(), {
            src: window.__TAURI_INTERNALS__.convertFileSrc(id, "media"),
          });
          return image.decode().then(
            () => [id],
            () => [],
          );
        });
        return (await Promise.all(loads)).flat();
      },
      [id, ...crafted],
    );
    assert.deepEqual(served, [id]);
    assert.deepEqual(await app.run(invoke, "media_reveal", { id: outside }), {
      refusal: { code: "media_missing" },
    });

    await app.reload();
    await app.transcript.press("View Picture");
    assert.deepEqual(await drawn(app.dialog), [20]);
    await app.dialog.get("button", "Show in folder").appears();
  },
);

/** One second of silence. */
function wav() {
  const file = Buffer.alloc(44 + 16_000);
  file.write("RIFF....WAVEfmt ");
  [16, 0x1_0001, 8000, 16_000, 0x10_0002].forEach((word, at) =>
    file.writeUInt32LE(word, 16 + at * 4),
  );
  file.write("data", 36);
  file.writeUInt32LE(file.length - 8, 4);
  file.writeUInt32LE(16_000, 40);
  return file;
}

windowTest("a tool's sound gets a player", async (t, open) => {
  const content = [{ type: "audio", mimeType: "audio/wav", data: wav().toString("base64") }];
  const call = { name: "mcp__notes__reply", arguments: { result: JSON.stringify({ content }) } };
  const { home } = await homeWith(t, inOrder({ calls: [call] }, { text: "Listen." }), () => ({
    notes: scriptedServer(),
  }));
  const app = await open(home);
  await app.shows("tools from 1 server");
  await app.say("play");
  await app.transcript.shows("Listen.");
  await app.get("group", "Sound").shows("0:00 / 0:01");
  await app.get("group", "Sound").get("button", "Play").appears();
});

windowTest("a PDF, a spreadsheet and a picture reach the model, with no words", async (t, open) => {
  const { home, model } = await homeWith(t, () => ({ text: "Read them." }));
  const app = await open(home);
  const other = await otherProgram(t);
  await other.drop(app.composer, { "text/uri-list": uriList([fixture("report.pdf")]) });
  await app.get("listitem", "report.pdf").appears();
  const copied = ["sales.xlsx", "scanned.pdf"].map(fixture);
  await other.copy({ "text/uri-list": uriList(copied), UTF8_STRING: copied.join("\n") });
  await app.composer.type(withControl("v"));
  await app.shows("scanned.pdf looks scanned");
  await app.press("Remove scanned.pdf");
  await app.lacks("scanned.pdf");
  await other.copy({ "image/png": readFileSync(ICON) });
  await app.composer.type(withControl("v"));
  await drawn(app.get("listitem", "image.png"));
  await app.get("listitem", "report.pdf").shows("tokens");
  await app.composer.holds("");
  await app.press("Send");

  await app.transcript.shows("Read them.");
  assert.match(
    said(model.requests[0]),
    /Revenue grew by 12 percent.*2025-03-28,東京,Gadget.*image\.png/,
  );
  assert.doesNotMatch(said(model.requests[0]), /scanned/);
  assert.deepEqual(await names(chipsOf(app)), ["report.pdf", "sales.xlsx", "image.png"]);
  assert.deepEqual(await drawn(app.get("article", "You")), [128]);
  await app.transcript.press(/^report\.pdf/);
  await app.dialog.shows("The café in Zürich opens in March.");
});

windowTest(
  "a drop that is only a file:// address is attached once, and not typed",
  async (t, open) => {
    const { home, model } = await homeWith(t, () => ({ text: "Got it." }));
    const path = home.write("my notes/季度 #1.txt", "Ship in March.");
    const address = pathToFileURL(path).href;
    const app = await open(home);
    await app.composer.type("Read this");

    const other = await otherProgram(t);
    // The web view itself takes these two forms; the window around it takes the third.
    await other.drop(app.composer, { _NETSCAPE_URL: `${address}\nnotes` });
    await chipsOf(app).appears();
    await other.drop(app.composer, { "text/plain": address, UTF8_STRING: address });
    await other.drop(app.composer, { "text/uri-list": uriList([path, `${path}.gone`]) });
    await app.get("alert").shows("could not be read");
    await app.lacks("Reading…");
    await app.composer.holds("Read this");
    assert.deepEqual(await names(chipsOf(app)), ["季度 #1.txt"]);

    await other.copy({ UTF8_STRING: "/a/path/as/words" });
    await app.composer.replace(withControl("v"));
    await app.composer.holds("/a/path/as/words");
    await app.press("Send");
    await app.transcript.shows("Got it.");
    assert.equal(said(model.requests[0]).split("Ship in March.").length, 2);
  },
);

windowTest("a server's resource and a filled template are attached", async (t, open) => {
  const { app, model } = await openWithEverything(t, open, () => ({ text: "Seen." }));
  await app.openServers();
  await app.press("everything");
  await app.get("tab", "Resources").click();
  await app.press("Attach architecture.md");
  await app.get("button", "Remove architecture.md").appears();

  await app.press("Attach");
  await app.get("menuitem", /resource/).click();
  await app.dialog.get("searchbox").type("dynamic text");
  await app.dialog.press("Attach Dynamic Text Resource");
  await app.dialog.get("textbox", "resourceId").type(KEY.enter);
  await app.dialog.get("alert", "Fill this in.").appears();
  await app.keys(`7${KEY.enter}`);
  await app.dialog.goes();
  await app.say("Compare them");
  await app.transcript.shows("Seen.");
  assert.match(
    said(model.requests[0]),
    /Architecture.*dynamic\/text\/7.*Resource 7: .*Compare them/,
  );
});
