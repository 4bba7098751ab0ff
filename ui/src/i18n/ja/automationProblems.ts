import type { ProblemWordings } from "../wording";

export const automationProblems = {
  gateway_running: ({ pid }) => [
    `このホームではすでにゲートウェイが動いています（プロセス ${pid}）`,
  ],
  gateway_failed: () => [
    "ゲートウェイを起動できませんでした",
    "ログは Hermes のホームの `logs/gateway.log` にあります。",
  ],
  gateway_stuck: ({ pid, seconds }) => [
    `ゲートウェイが ${seconds} 秒たっても停止しません`,
    `プロセス ${pid} を手動で終了してください。キューは残ります。`,
  ],
  listen_failed: ({ address }) => [
    `Webhook は ${address} で待ち受けできません`,
    "ポートを空けるか、`platforms.webhook.extra` の `host` か `port` を変えてください。",
  ],
  webhooks_off: () => [
    "Webhook はオフです",
    "`platforms.webhook.enabled` を true にしてください。",
  ],
  number_out_of_range: ({ key, least, most }) => [
    `\`${key}\` は ${least} から ${most} の間にしてください`,
  ],
  delivery_target_invalid: ({ target }) => [
    `「${target}」には送信できません`,
    "`log`、`telegram:CHAT_ID`、`slack:CHANNEL` のいずれかを指定してください。",
  ],
  schedule_invalid: ({ text }) => [
    `「${text}」はスケジュールとして読めません`,
    "`30m`、`every 2h`、`0 9 * * 1-5`、`2027-01-31 09:00` のように書いてください。",
  ],
  interval_not_in_minutes: () => ["間隔は分単位の整数にしてください"],
  schedule_over: () => [
    "このスケジュールには今後の時刻がありません",
    "これからの時刻を指定してください。",
  ],
  time_zone_unknown: ({ name }) => [
    `「${name}」は不明なタイムゾーンのため、ジョブは実行されません`,
    "`timezone` を `Asia/Tokyo` のような名前にするか、削除してください。",
  ],
  job_prompt_empty: () => ["ジョブにはプロンプトが必要です"],
  job_unknown: () => ["このジョブはもうありません"],
  job_ambiguous: () => ["その名前のジョブが複数あります"],
  job_busy: () => [
    "このジョブは待機中または実行中です",
    "同じジョブが重なって実行されることはありません。",
  ],
  too_many_jobs: ({ limit }) => [`ジョブは最大 ${limit} 件です`, "先にどれかを削除してください。"],
  run_timed_out: ({ seconds }) => [
    `実行は上限の ${seconds} 秒で停止されました`,
    "作業を減らすか、`gateway.run_timeout` を上げてください。",
  ],
} satisfies Partial<ProblemWordings>;
