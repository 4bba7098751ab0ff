import type { ProblemWordings } from "../wording";

export const chatProblems = {
  chat_ambiguous: () => ["有多个对话的标题与之相似", "请在侧边栏中选择一个。"],
  chat_empty: () => ["此对话还没有可供操作的消息"],
  slash_usage: ({ usage }) => [`请写成 \`${usage}\``],
  nothing_to_compress: () => ["对话还很短，无需压缩"],
  compression_failed: () => [
    "无法生成摘要，对话保持原样",
    "请再次运行 `/compress`，或选择其他模型。",
  ],
  no_goal: () => ["此对话没有目标", "可用 `/goal 内容` 设定目标。"],
  goal_unjudged: () => ["无法判断目标是否达成，已暂停", "恢复目标即可继续。"],
} satisfies Partial<ProblemWordings>;
