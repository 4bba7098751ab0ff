import type { ProblemWordings } from "../wording";

export const automationProblems = {
  gateway_running: ({ pid }) => [`A gateway is running for this home already, as process ${pid}`],
  gateway_failed: () => [
    "The gateway did not start",
    "Its log is `logs/gateway.log` in the Hermes home folder.",
  ],
  gateway_stuck: ({ pid, seconds }) => [
    `The gateway has not stopped in ${seconds} s`,
    `End process ${pid} yourself. Its queue is kept.`,
  ],
  listen_failed: ({ address }) => [
    `Webhooks cannot listen on ${address}`,
    "Free the port, or change `host` or `port` under `platforms.webhook.extra`.",
  ],
  webhooks_off: () => ["Webhooks are switched off", "Set `platforms.webhook.enabled` to true."],
  number_out_of_range: ({ key, least, most }) => [`\`${key}\` must be from ${least} to ${most}`],
  delivery_target_invalid: ({ target }) => [
    `“${target}” is not a place to deliver to`,
    "Give `log`, `telegram:CHAT_ID` or `slack:CHANNEL`.",
  ],
  schedule_invalid: ({ text }) => [
    `“${text}” is not a schedule`,
    "Write it like `30m`, `every 2h`, `0 9 * * 1-5` or `2027-01-31 09:00`.",
  ],
  interval_not_in_minutes: () => ["An interval must be a whole number of minutes"],
  schedule_over: () => [
    "This schedule has no time left to come",
    "Give a time that is still to come.",
  ],
  time_zone_unknown: ({ name }) => [
    `“${name}” is not a known time zone, so no job runs`,
    "Give `timezone` a name such as `Europe/Paris`, or remove it.",
  ],
  job_prompt_empty: () => ["A job needs a prompt"],
  job_unknown: () => ["This job no longer exists"],
  job_ambiguous: () => ["Several jobs have that name"],
  job_busy: () => ["This job has a run queued or under way", "A job never overlaps itself."],
  too_many_jobs: ({ limit }) => [`There can be ${limit} jobs at most`, "Remove one first."],
  run_timed_out: ({ seconds }) => [
    `The run was stopped at its limit of ${seconds} s`,
    "Ask less of it, or raise `gateway.run_timeout`.",
  ],
} satisfies Partial<ProblemWordings>;
