import type { ProblemWordings } from "../wording";

const TLS_IN_FRONT =
  "请在监听器（默认端口 8644）前设置 TLS 代理或隧道，并将其地址填入 `platforms.webhook.extra.public_url`。";

export const chatAppProblems = {
  chat_app_unset: ({ platform, variable }) => [
    `${platform} 尚未设置，或已关闭`,
    `请将令牌写入 \`.env\` 的 \`${variable}\`。`,
  ],
  chat_app_no_users: ({ platform, variable }) => [
    `${platform} 没有列出任何用户，因此不会响应任何人`,
    `请将你的用户 ID 写入 \`.env\` 的 \`${variable}\`。`,
  ],
  chat_app_token_refused: ({ platform, variable }) => [
    `${platform} 拒绝了令牌`,
    `请检查 \`.env\` 中的 \`${variable}\`。`,
  ],
  chat_app_limiting: ({ platform, seconds }) => [
    `${platform} 正在限制请求`,
    `请在 ${seconds} 秒后重试。`,
  ],
  chat_app_failed: ({ platform }) => [
    `向 ${platform} 发出的请求失败`,
    "请检查网络，并确认机器人已加入该聊天。",
  ],
  chat_not_configured: ({ target }) => [
    `“${target}”不是配置中列出的聊天`,
    "请指定已列出的用户、允许的群组或主频道。",
  ],
  events_off: ({ server }) => [
    `${server} 的事件功能未开启`,
    "请在其配置中加入 `events: true`，或结束此订阅。",
  ],
  public_url_needed: () => ["通过 Webhook 接收事件需要 HTTPS 地址", TLS_IN_FRONT],
  callback_failed: ({ url }) => [`服务器无法投递到 ${url}`, TLS_IN_FRONT],
  events_missed: () => ["服务器跳过了部分事件", "请到事件来源查看这段时间发生的情况。"],
  subscription_ended: () => ["服务器已结束此订阅", "请让智能体重新订阅。"],
} satisfies Partial<ProblemWordings>;
