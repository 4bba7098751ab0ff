import assert from "node:assert/strict";

import { hermes, homeWith, json } from "../support/command.mjs";
import { post, status, webhookConfig } from "../support/gateway.mjs";
import { desktopProgram, processesWith } from "../support/programs.mjs";
import { windowTest } from "./desktop.mjs";
import { KEY } from "./locator.mjs";

windowTest("the Automations page runs the gateway, its jobs and its routes", async (t, open) => {
  const { home, model } = await homeWith(t, () => ({ text: "All <b>quiet</b> today." }));
  const routes = { deploys: { daily_runs: 1 }, broken: { promt: "x" } };
  home.config(`${model.config}timezone: Asia/Tokyo\n${webhookConfig(routes)}`);
  const app = await open(home);
  await app.sidebar.press("Automations");
  const [gateway, jobs, hooks, runs] = ["Gateway", "Jobs", "Webhooks", "Past runs"].map((name) =>
    app.get("region", name),
  );
  await gateway.shows("Changes reach it at its next start.");
  await jobs.shows("No jobs yet");
  await hooks.get("listitem", "broken").shows("promt");

  await jobs.press("New job");
  const schedule = app.dialog.get("textbox", "Schedule (Asia/Tokyo)");
  await app.dialog.get("textbox", "Prompt").type("Summarize the night");
  await schedule.type("at dawn");
  await app.dialog.press("Save");
  await app.dialog.shows("“at dawn” is not a schedule");
  await app.dialog.press("Weekdays at 9");
  await app.dialog.shows("9:00");
  await app.dialog.press("Save");
  await app.dialog.goes();
  const job = jobs.get("listitem", "Summarize the night");
  const choose = async (action) => {
    await job.press("More for Summarize the night");
    await app.get("menuitem", action).click();
  };
  await choose("Edit");
  await schedule.holds("0 9 * * 1-5");
  await schedule.replace("every 6h");
  await app.dialog.press("Save");
  await job.shows("Every 6 hours");
  await choose("Run now");
  await gateway.shows("1 run queued");

  const started = async () => {
    await gateway.press("Start");
    await gateway.shows("The gateway is running");
    const { pid } = (await status(home)).gateway;
    home.after(() => processesWith(desktopProgram).includes(pid) && process.kill(pid, "SIGKILL"));
    return pid;
  };
  const pid = await started();
  const run = runs.get("listitem", "Summarize the night");
  await run.shows("All <b>quiet</b> today.");
  await job.shows("Done");
  await gateway.shows("http://127.0.0.1:");
  const url = `${(await status(home)).gateway.services.webhook.detail}/webhooks/deploys`;
  assert.deepEqual([await post(url, "{}"), await post(url, "{}")], [202, 429]);
  await hooks.get("listitem", "deploys").shows("Daily cap of 1 reached");
  await runs.shows("Cap reached");

  await job.get("switch").click();
  await job.shows("Paused");
  assert.equal((await json(home, "cron", "list"))[0].is_paused, true);
  await hermes(home, ["cron", "create", "2h", "From the command"]);
  await jobs.shows("From the command");
  await choose("Remove");
  await app.get("alertdialog").press("Remove");
  await job.goes();

  process.kill(pid, "SIGKILL");
  await gateway.shows("The gateway is not running");
  await started();
  await gateway.press("Stop");
  await gateway.shows("The gateway is not running");
  await run.press("Open its chat");
  await app.transcript.shows("quiet");

  await app.sidebar.shows("Your chats will appear here.");
  await app.sidebar.get("searchbox").type("deploys");
  await app.sidebar.get("listitem", "deploys").appears();
  await app.keys(KEY.escape);
  await app.say("And last week?");
  await app.sidebar.get("listitem", "Summarize the night").appears();
  await app.sidebar.lacks("deploys");

  await app.sidebar.press("Automations");
  const last = await started();
  await app.close();
  assert.equal((await status(home)).gateway.pid, last, "it outlives the window");
  assert.equal((await hermes(home, ["gateway", "stop"])).code, 0);
});
