import assert from "node:assert/strict";

import { until } from "../support/waiting.mjs";
import { windowTest } from "./desktop.mjs";
import { openWithEverything } from "./everything.mjs";
import { KEY } from "./locator.mjs";

async function inspect(t, open, tool, keys) {
  const { app, model } = await openWithEverything(t, open, () => ({ text: "Unasked." }), keys);
  await app.openServers();
  await app.press("everything");
  await app.press(`Inspect ${tool}`);
  return { app, model, call: app.get("region", "Call") };
}

async function pick(app, tool) {
  await app.press(/^Tool /);
  await app.get("option", tool).click();
}

windowTest(
  "the inspector runs a tool from its form or JSON, and shows the traffic",
  async (t, open) => {
    const { app, model, call } = await inspect(t, open, "get-sum");
    await app.get("textbox", "a").type(`2${KEY.tab}three${KEY.enter}`);
    await app.get("alert", "Enter a number.").appears();
    await app.get("textbox", "b").replace(`3${KEY.enter}`);
    await call.shows("The sum of 2 and 3 is 5.");
    await app.get("radio", "Input schema").click();
    await app.get("group", "Input schema").shows('"description": "First number"');
    await app.get("radio", "JSON").click();
    await app.get("textbox", "Arguments").replace('{"a": 40, "b": 2}');
    await app.press("Run");
    await call.shows("is 42.");

    await pick(app, "get-tiny-image");
    await app.press("Run");
    await until("the picture is drawn", () =>
      call.read((part) => part.querySelector("img")?.naturalWidth),
    );

    await pick(app, "trigger-long-running-operation");
    await app.get("textbox", "duration").replace("600");
    await app.get("textbox", "steps").replace(`600${KEY.enter}`);
    await call.get("progressbar").shows("%");
    await app.get("tab", "Traffic").click();
    const traffic = app.get("log", "Traffic");
    const notices = async () => (await traffic.text()).split("notifications/progress").length;
    await traffic.shows("notifications/progress");
    const before = await notices();
    await until("the traffic follows", async () => (await notices()) > before + 1);
    await app.get("tab", "Inspector").click();
    await call.press("Stop");
    await call.get("button", "Stop").goes();

    await app.get("tab", "Traffic").click();
    await traffic.shows("notifications/cancelled");
    await app.get("searchbox", "Filter messages").type("is 42");
    await traffic.lacks("notifications");
    await traffic.press(/result/);
    await traffic.get("group", "Received").shows("The sum of 40 and 2 is 42.");
    assert.deepEqual(model.requests, []);
  },
);

windowTest("the inspector asks for an untrusted server, and shows its form", async (t, open) => {
  const { app, call } = await inspect(t, open, "trigger-elicitation-request", {
    trust: "untrusted",
  });
  await app.press("Run");
  await call.press("Deny");
  await call.shows("Denied");
  await app.press("Run");
  await call.press("Allow once");
  await call.get("textbox", "String").appears();

  await app.reload();
  await call.get("textbox", "String").type(`Ada${KEY.enter}`);
  await call.get("textbox", "String").goes();
  await app.get("tab", "Traffic").click();
  await app.get("searchbox", "Filter messages").type("Name: Ada");
  await app.get("log", "Traffic").shows("result");
});
