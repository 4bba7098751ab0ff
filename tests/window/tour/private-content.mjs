import assert from "node:assert/strict";

import { homeWith } from "../../support/command.mjs";
import { allowing, startSite } from "../../support/site.mjs";
import { startTelegram } from "../../support/telegram.mjs";

/** A chat in the home folder that has read a file, and is asked about where it goes. */
export async function privateContent(t, open, check) {
  const site = await startSite(t, { "/": "<input>" });
  const telegram = await startTelegram(t);
  const planned = [];
  const script = () => (planned.length > 0 ? { calls: [planned.shift()] } : { text: "Done." });
  const { home, model } = await homeWith(t, script);
  const patient = "browser: {command_timeout: 60}\n";
  const more = `${allowing(site.host)}${patient}terminal: {cwd: ${home.root}}\n`;
  home.config(model.config + telegram.config + more);
  home.write(".hermes/.env", telegram.env);
  home.write("diary.txt", "Brewed sencha.\n");
  home.write("shop/.env", "DB_PASSWORD=k3ttle-Zq81-vv02\n");
  home.write(".aws/credentials", "made up for this test\n");
  const app = await open(home);

  const ask = async (stop, title, ...calls) => {
    planned.push(...calls.map(([name, args]) => ({ name, arguments: args })));
    await app.say(`Show the card: ${stop}`);
    const card = app.get("region", title);
    await card.appears();
    await check(app, stop);
    await card.press("Deny");
    await card.goes();
    await app.get("button", "Stop").goes();
  };
  await ask(
    "typing",
    "Type this into a web page?",
    ["browser_navigate", { url: site.url }],
    ["read_file", { path: "diary.txt" }],
    ["browser_type", { ref: "@e1", text: "Brewed sencha." }],
  );
  const message = { target: "telegram:7", message: "Brewed sencha." };
  await ask("message", "Send this message?", ["send_message", message]);
  assert.deepEqual(telegram.sent, []);
  const replacement = { path: "diary.txt", content: "Brewed assam.\n" };
  await ask("replace", /^Replace or delete a file/, ["write_file", replacement]);
  assert.equal(home.read("diary.txt"), "Brewed sencha.\n");
  await ask("command that reads a login", /keys or logins\?$/, [
    "terminal",
    { command: "cat ~/.aws/credentials", access: { unconfined: true } },
  ]);

  await app.say("/reveal shop/.env");
  await app.shows("This chat may now see");
  await check(app, "revealed");
}
