import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:http";

import { homeWith } from "../support/command.mjs";
import { until } from "../support/waiting.mjs";
import { opened, windowTest } from "./desktop.mjs";
import { invoke } from "./in-page.mjs";
import { KEY, withShift } from "./locator.mjs";

/** A web server of the test's own, which counts the connections made to it. */
async function startListener(t) {
  const server = createServer((_, response) => response.end("outside"));
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close());
  const listener = { url: `http://127.0.0.1:${server.address().port}`, connections: 0 };
  server.on("connection", () => (listener.connections += 1));
  return listener;
}

windowTest(
  "a hostile reply fetches nothing, and a link opens outside on a click",
  async (t, open) => {
    const outside = await startListener(t);
    const text = [
      "<script>document.title = 'taken'</script>",
      `<img src="${outside.url}/tag" onerror="document.title = 'taken'">`,
      `<iframe src="${outside.url}/frame"></iframe>`,
      "[run this](javascript:document.title='taken')",
      `![chart](${outside.url}/pixel.png?data=private)`,
      `$\\includegraphics{${outside.url}/tex.png}$`,
      `[the manual](${outside.url}/manual)`,
      "**合计：**三项 cost $5 and $10, and $x^2$ is math.",
    ].join("\n\n");
    const { home } = await homeWith(t, () => ({ text }));
    const app = await open(home);
    await app.say("show me");
    const reply = app.get("article", "Hermes");
    await reply.get("button", "Copy message").appears();
    await reply.shows("<script>document.title = 'taken'</script>");
    await reply.shows("合计：三项 cost $5 and $10");
    await until("math is set", () => reply.read((part) => part.querySelector("msup") !== null));
    assert.equal(
      await reply.read((part) => part.querySelectorAll("script, img, iframe, [href]").length),
      0,
    );
    await reply.get("link", "run this").goes();
    await reply.get("link", /^chart/).appears();

    const address = await app.run(() => location.href);
    await reply.get("link", "the manual").click();
    await until("the system's opener has the link", () => opened(home).length > 0);
    assert.deepEqual(opened(home), [`${outside.url}/manual`]);
    assert.deepEqual(await app.run(() => [location.href, document.title]), [address, "Hermes"]);
    assert.equal(outside.connections, 0);
  },
);

windowTest("the page cannot leave, fetch, or use a plugin", async (t, open) => {
  const outside = await startListener(t);
  const { home } = await homeWith(t, () => ({ text: "Still here." }));
  const app = await open(home);
  await app.composer.appears();
  const address = await app.run(() => location.href);

  const fetched = await app.run(
    (url) =>
      fetch(url, { mode: "no-cors" }).then(
        () => "fetched",
        () => "refused",
      ),
    outside.url,
  );
  assert.equal(fetched, "refused");
  const commands = {
    "plugin:shell|execute": { program: "touch", args: [home.path("ran")], options: {} },
    "plugin:shell|open": { path: outside.url },
    "plugin:opener|open_url": { url: outside.url },
    "plugin:opener|open_path": { path: home.root },
    "plugin:dialog|open": { options: {} },
  };
  for (const [command, payload] of Object.entries(commands)) {
    assert.match((await app.run(invoke, command, payload)).refusal, /not allowed/, command);
  }
  const file = await app.run(invoke, "app_open_link", { url: `file://${home.root}` });
  assert.equal(file.refusal.code, "open_failed");

  await app.run((url) => {
    setTimeout(() => {
      window.open(url);
      location.href = url;
      window.triedToLeave = true;
    });
  }, outside.url);
  await until("the page has tried to leave", () => app.run(() => window.triedToLeave));
  await app.say("hello");
  await app.transcript.shows("Still here.");
  assert.equal(await app.run(() => location.href), address);
  assert.deepEqual(
    [outside.connections, opened(home), existsSync(home.path("ran"))],
    [0, [], false],
  );
});

windowTest("the Enter that confirms an IME candidate sends nothing", async (t, open) => {
  const { home, model } = await homeWith(t, () => ({ text: "收到" }));
  const app = await open(home);
  await app.composer.type("你好");
  await app.composer.read((box) => {
    const enter = { key: "Enter", bubbles: true, cancelable: true };
    box.dispatchEvent(new KeyboardEvent("keydown", { ...enter, keyCode: 229 }));
    box.dispatchEvent(new KeyboardEvent("keydown", { ...enter, keyCode: 13, isComposing: true }));
  });
  await app.composer.type(withShift(KEY.enter));
  await app.say("世界");
  await app.transcript.shows("收到");
  assert.deepEqual(
    model.requests.map((request) => request.messages.at(-1).content),
    ["你好\n世界"],
  );
});
