// Help's "Copy Diagnostics", through the native menu and the real clipboard.
import assert from "node:assert/strict";

import { homeWith } from "../support/command.mjs";
import { inOrder } from "../support/scripted-model.mjs";
import { until } from "../support/waiting.mjs";
import { windowTest } from "./desktop.mjs";
import { invoke } from "./in-page.mjs";
import { openInCorner } from "./managed-display.mjs";

windowTest("Help copies the diagnostics, and says so in each language", async (t, open) => {
  const { home, model } = await homeWith(t, inOrder());
  const { display, app, menuBar } = await openInCorner(open, home);
  const { version } = (await app.run(invoke, "settings_get", {})).value;
  await app.run(invoke, "app_log_failure", { action: "save a draft", code: "disk_full" });
  await app.run(invoke, "app_log_failure", { action: "private words", code: "private words" });

  for (const [language, settings, confirmation] of [
    ["zh", "设置", "已复制诊断信息"],
    ["ja", "設定", "診断情報をコピーしました"],
    ["en", "Settings", "Diagnostics Copied"],
  ]) {
    const before = await menuBar();
    home.config(`${model.config}display: {language: ${language}}\n`);
    await app.sidebar.shows(settings);
    await until("the menus are translated", async () => !before.equals(await menuBar()));
    await display.key("alt+h", "Down", "Return");
    await display.focused(confirmation);
    await display.key("Escape");
    await display.focused("Hermes");
  }

  await app.composer.click();
  await display.key("ctrl+v");
  const pasted = await until("the text is pasted", () => app.composer.read((box) => box.value));
  assert.ok(pasted.includes(version), pasted);
  assert.match(pasted, /Could not save a draft: disk_full/);
  assert.match(pasted, /Could not finish a task in the page: unexpected/);
  assert.doesNotMatch(pasted, /private words/);
});
