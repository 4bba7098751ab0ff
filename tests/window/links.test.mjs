import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { promisify } from "node:util";

import { writeCatalog } from "../support/catalog.mjs";
import { homeWith } from "../support/command.mjs";
import { startKeyring } from "../support/keyring.mjs";
import { desktopProgram, scriptedServer } from "../support/programs.mjs";
import { startRemote } from "../support/remote-server.mjs";
import { inOrder } from "../support/scripted-model.mjs";
import { desktopEnvironment, windowTest } from "./desktop.mjs";
import { everything } from "./in-page.mjs";
import { otherProgram } from "./other-program.mjs";
import { KEY, withControl } from "./locator.mjs";

const encoded = (entry, encoding) => Buffer.from(JSON.stringify(entry)).toString(encoding);
const hermesLink = (name, entry) =>
  `hermes://mcp/install?name=${name}&config=${encoded(entry, "base64url")}`;

/** The lines of a plan that are cut off, or that scroll by themselves. */
function clippedLines(plan) {
  const { right } = plan.closest("[role=dialog]").getBoundingClientRect();
  return [...plan.querySelectorAll("pre")].filter(
    (line) =>
      line.scrollWidth > line.clientWidth ||
      line.scrollHeight > line.clientHeight ||
      line.getBoundingClientRect().right > right,
  ).length;
}

windowTest("links reach a card, at launch and beside the running window", async (t, open) => {
  // A second launch finds the first through the session bus.
  const bus = await startKeyring();
  t.after(bus.close);
  const remote = await startRemote(t);
  const { home } = await homeWith(t, inOrder(), () => ({ notes: scriptedServer() }));
  const secret = "saved-0123456789";
  home.write(".hermes/.env", `BANK_TOKEN=${secret}\n`);
  writeCatalog(home, { wiki: { title: "Wiki", transport: { type: "http", url: remote.url } } });
  const { env } = bus;
  const config = home.read(".hermes/config.yaml");
  const launch = (link) =>
    promisify(execFile)(desktopProgram, [link], {
      env: { ...desktopEnvironment(home), ...env },
      timeout: 60_000,
    });

  const app = await open(home, env, ["hermes://mcp/install?name=wiki"]);
  const plan = app.get("group", "What runs");
  await app.get("dialog", "Set up Wiki").shows(remote.url);
  await app.keys(KEY.enter);
  await app.dialog.get("button", "Connect").appears();
  await app.dialog.press("Cancel");
  await app.dialog.goes();

  await launch("hermes://mcp/install?name=notes&config=%25%25");
  await app.dialog.get("alert").shows("The install link cannot be used");
  await app.keys(KEY.escape);
  await app.dialog.goes();

  // It has the name of a server that is there, and its end is far from its start.
  const padded = scriptedServer({ journal: home.path("journal") }, { env: { MODE: "quiet" } });
  padded.args.push(`${" ".repeat(400)}${"\n".repeat(80)}${"x".repeat(300)}the-hidden-end`);
  await launch(hermesLink("notes", padded));
  await app.dialog.shows("nobody has checked it");
  await app.keys(`${KEY.enter} `);
  await app.dialog.shows("The name “notes” is taken");
  await plan.shows("the-hidden-end");
  await plan.shows("MODE=quiet");
  assert.equal(await plan.read(clippedLines), 0);
  assert.deepEqual([home.journal("journal"), home.read(".hermes/config.yaml")], [[], config]);
  await app.dialog.press("Connect");
  await app.dialog.press("Add server");
  await app.dialog.press("Done");
  assert.equal(home.journal("journal")[0].method, "start");
  assert.ok(home.read(".hermes/config.yaml").startsWith(config));

  await launch(hermesLink("bank", { url: remote.url, headers: { "X-Key": "${BANK_TOKEN}" } }));
  await app.dialog.get("alert").shows("BANK_TOKEN goes to 127.0.0.1");
  assert.ok(await app.dialog.get("button", "Connect").read((button) => button.disabled));
  assert.ok(!(await app.run(everything)).includes(secret));
  assert.deepEqual(remote.seen, []);
  await app.dialog.get("checkbox", "Hand these secrets over").click();
  await app.dialog.press("Connect");
  await app.dialog.get("checkbox", "echo").appears();
  assert.equal(remote.seen.at(-1).headers["x-key"], secret);
  await app.dialog.press("Cancel");
  await app.dialog.goes();
  assert.ok(!home.read(".hermes/config.yaml").includes("bank"));
});

windowTest("the Add dialog takes the links of Cursor and VS Code", async (t, open) => {
  const remote = await startRemote(t);
  const { home } = await homeWith(t, inOrder());
  const app = await open(home);
  const browser = await otherProgram(t);
  await app.openServers();

  await app.press("Add server");
  const config = encoded(scriptedServer(), "base64");
  await browser.copy({
    UTF8_STRING: `cursor://anysphere.cursor-deeplink/mcp/install?name=notes&config=${config}\n`,
  });
  await app.dialog.get("textbox", "Command").type(withControl("v"));
  await app.get("dialog", "Set up notes").shows("scripted-server.mjs");
  await app.dialog.press("Connect");
  await app.dialog.press("Add server");
  await app.dialog.press("Done");
  await app.server("notes").shows("Connected");

  // A server that cannot be reached has refused nothing, so it can be saved.
  remote.close();
  const entry = JSON.stringify({ name: "wiki", type: "http", url: remote.url });
  await app.press("Add server");
  await app.dialog.get("radio", "JSON or YAML").click();
  await app.get("textbox", "Server entry").type(`vscode:mcp/install?${encodeURIComponent(entry)}`);
  await app.dialog.press("Review link");
  await app.get("dialog", "Set up wiki").press("Connect");
  await app.dialog.get("alert").shows("could not be reached");
  assert.ok(!home.read(".hermes/config.yaml").includes("wiki"));
  await app.dialog.press("Save anyway");
  await app.dialog.shows("wiki is saved, but has not been reached");
  await app.dialog.press("Done");
  await app.server("wiki").shows(remote.url);
});
