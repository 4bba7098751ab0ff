import type { ProblemWordings } from "../wording";

const TLS_IN_FRONT =
  "リスナー（既定ではポート 8644）の前に TLS プロキシかトンネルを置き、そのアドレスを `platforms.webhook.extra.public_url` に設定してください。";

export const chatAppProblems = {
  chat_app_unset: ({ platform, variable }) => [
    `${platform} は未設定か、オフになっています`,
    `トークンを \`.env\` の \`${variable}\` に設定してください。`,
  ],
  chat_app_no_users: ({ platform, variable }) => [
    `${platform} に登録されたユーザーがいないため、誰にも応答しません`,
    `自分のユーザー ID を \`.env\` の \`${variable}\` に設定してください。`,
  ],
  chat_app_token_refused: ({ platform, variable }) => [
    `${platform} がトークンを拒否しました`,
    `\`.env\` の \`${variable}\` を確認してください。`,
  ],
  chat_app_limiting: ({ platform, seconds }) => [
    `${platform} がリクエストを制限しています`,
    `${seconds} 秒後にもう一度お試しください。`,
  ],
  chat_app_failed: ({ platform }) => [
    `${platform} へのリクエストに失敗しました`,
    "ネットワークと、ボットがそのチャットに参加していることを確認してください。",
  ],
  chat_not_configured: ({ target }) => [
    `「${target}」は設定にあるチャットではありません`,
    "登録済みのユーザー、許可されたグループ、またはホームチャンネルを指定してください。",
  ],
  events_off: ({ server }) => [
    `${server} のイベントはオフです`,
    "その設定に `events: true` を追加するか、購読を終了してください。",
  ],
  public_url_needed: () => [
    "Webhook でイベントを受け取るには HTTPS のアドレスが必要です",
    TLS_IN_FRONT,
  ],
  callback_failed: ({ url }) => [`サーバーが ${url} に配信できませんでした`, TLS_IN_FRONT],
  events_missed: () => [
    "サーバーが一部のイベントをスキップしました",
    "その間の出来事は発生元で確認してください。",
  ],
  subscription_ended: () => [
    "サーバーが購読を終了しました",
    "エージェントにもう一度購読を依頼してください。",
  ],
} satisfies Partial<ProblemWordings>;
