import { formatNumber } from "../wording";
import { pluralize } from "./pluralize";

function every(minutes: number): string {
  const each = (count: number, unit: string): string =>
    `Every ${count === 1 ? unit : pluralize(count, unit)}`;
  if (minutes % 1440 === 0) return each(minutes / 1440, "day");
  return minutes % 60 === 0 ? each(minutes / 60, "hour") : each(minutes, "minute");
}

const services: Partial<Record<string, string>> = {
  webhook: "Webhooks",
  telegram: "Telegram",
  slack: "Slack",
  events: "MCP Events",
  schedules: "Schedules",
  runs: "Runs",
  config: "Config",
};

export const automations = {
  title: "Automations",
  gateway: "Gateway",
  up: "The gateway is running",
  upBody: (since: string) => `Since ${since}. It goes on when this window is closed.`,
  down: "The gateway is not running",
  downBody: "Nothing here runs while it is down. Changes reach it at its next start.",
  start: "Start",
  stop: "Stop",
  starting: "Starting…",
  queued: (count: number) => `${pluralize(count, "run")} queued`,
  services,

  jobs: "Jobs",
  noJobs: "No jobs yet",
  noJobsBody: "A job runs a prompt on a schedule. Make one here, or ask for one in a chat.",
  newJob: "New job",
  editJob: "Edit job",
  edit: "Edit",
  runNow: "Run now",
  removeBody: "It will not run again. The chats of its past runs stay.",
  once: "Once",
  every,
  paused: "Paused",
  ended: "Ended",
  next: (when: string) => `Next: ${when}`,
  runsOf: (done: number, all: number) => `${formatNumber(done)} of ${pluralize(all, "run")}`,
  deliversTo: (target: string) => `To ${target}`,
  prompt: "Prompt",
  promptHint: "Each run is a new chat with nobody there, so calls that need approval are denied.",
  schedule: "Schedule",
  scheduleIn: (zone: string) => `Schedule (${zone})`,
  scheduleHint: "Such as 30m, every 2h, 0 9 * * 1-5 or 2027-01-31 09:00",
  usual: {
    mornings: "Daily at 9",
    weekdays: "Weekdays at 9",
    mondays: "Mondays at 9",
    hourly: "Every hour",
    soon: "Once, in 30 minutes",
  },
  deliver: "Deliver to",
  deliverHint: "log, telegram:CHAT_ID or slack:CHANNEL",
  more: "More options",
  folder: "Working folder",
  folderHint: "Runs may write there without asking. Left blank, it is the folder for runs.",
  model: "Model",
  byDefault: "The default",
  repeat: "Number of runs",
  forever: "No end",

  subscriptions: "Subscriptions",
  experimental: "Experimental",
  noSubscriptions: "None yet. Set `events: true` on a server, then ask in a chat to subscribe.",
  waiting: "Waits for the gateway",
  polled: "By polling",
  pushed: "By webhook",
  unsubscribe: "Unsubscribe",
  unsubscribeFrom: (name: string) => `Unsubscribe from ${name}`,
  unsubscribeBody: "Its events will start no more runs. The chats of its past runs stay.",

  routes: "Webhooks",
  noRoutes: "None yet. Routes go under `platforms.webhook` in config.yaml.",
  editRoutes: "Open config.yaml",
  copyAddress: "Copy address",
  today: (runs: number, cap: number) => `${formatNumber(runs)} of ${formatNumber(cap)} today`,
  capReached: (cap: number) => `Daily cap of ${formatNumber(cap)} reached`,

  runs: "Past runs",
  noRuns: "None yet. Each run is saved as a chat, and listed here.",
  earlier: "Show earlier runs",
  openChat: "Open its chat",
  states: {
    queued: "Queued",
    running: "Running",
    done: "Done",
    failed: "Failed",
    cut_short: "Cut short",
    capped: "Cap reached",
  },
  denied: (count: number) => `${pluralize(count, "call")} denied`,
  undelivered: "Not delivered",
  cutShortBody: "The gateway ended during this run. It is not run again.",
  cappedBody: (cap: number) =>
    `After ${pluralize(cap, "run")}, the rest of that day’s were refused.`,
};
