import type { ProblemWordings } from "../wording";

export const automationProblems = {
  gateway_running: ({ pid }) => [`此主目录已有网关在运行（进程 ${pid}）`],
  gateway_failed: () => ["网关未能启动", "日志位于 Hermes 主目录的 `logs/gateway.log`。"],
  gateway_stuck: ({ pid, seconds }) => [
    `网关在 ${seconds} 秒内没有停止`,
    `请手动结束进程 ${pid}。队列会保留。`,
  ],
  listen_failed: ({ address }) => [
    `Webhook 无法监听 ${address}`,
    "请释放该端口，或修改 `platforms.webhook.extra` 下的 `host` 或 `port`。",
  ],
  webhooks_off: () => ["Webhook 已关闭", "请将 `platforms.webhook.enabled` 设为 true。"],
  number_out_of_range: ({ key, least, most }) => [`\`${key}\` 必须在 ${least} 到 ${most} 之间`],
  delivery_target_invalid: ({ target }) => [
    `“${target}”不是有效的发送目标`,
    "请填写 `log`、`telegram:CHAT_ID` 或 `slack:CHANNEL`。",
  ],
  schedule_invalid: ({ text }) => [
    `“${text}”不是有效的时间表`,
    "请写成 `30m`、`every 2h`、`0 9 * * 1-5` 或 `2027-01-31 09:00` 的形式。",
  ],
  interval_not_in_minutes: () => ["间隔必须是整数分钟"],
  schedule_over: () => ["此时间表已没有将来的时间", "请给出一个尚未到来的时间。"],
  time_zone_unknown: ({ name }) => [
    `“${name}”不是已知的时区，因此任务都不会运行`,
    "请将 `timezone` 设为 `Asia/Shanghai` 这样的名称，或删除它。",
  ],
  job_prompt_empty: () => ["任务需要提示词"],
  job_unknown: () => ["此任务已不存在"],
  job_ambiguous: () => ["有多个任务使用这个名称"],
  job_busy: () => ["此任务已有一次运行在排队或进行中", "同一任务不会同时运行两次。"],
  too_many_jobs: ({ limit }) => [`最多只能有 ${limit} 个任务`, "请先移除一个。"],
  run_timed_out: ({ seconds }) => [
    `运行达到 ${seconds} 秒的时限，已被停止`,
    "请减少它的工作量，或调高 `gateway.run_timeout`。",
  ],
} satisfies Partial<ProblemWordings>;
