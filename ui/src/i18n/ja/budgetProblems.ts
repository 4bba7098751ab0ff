import type { ProblemWordings } from "../wording";

export const budgetProblems = {
  unknown_key: ({ key }) => [`\`${key}\` は不明なキーです`, "修正するか削除してください。"],
  tool_not_offered: ({ key, tool, suggestion }) => [
    `\`${key}\` にある \`${tool}\` は、サーバーが提供していないツールです`,
    suggestion ? `\`${suggestion}\` のことですか？` : "修正するか削除してください。",
  ],
  limit_without_prices: ({ key }) => [
    `ツールに価格を設定するまで、\`${key}\` は効果がありません`,
    "サーバーの「予算」ページか `tool_costs` で価格を設定してください。",
  ],
  model_limit_reached: ({ used, limit }) => [
    `このチャットのモデル利用額は約 $${used} で、上限は $${limit} です`,
    "新しいチャットを始めるか、「予算」で上限を上げてください。",
  ],
  model_unpriced: ({ model }) => [
    `\`${model}\` の価格が不明なため、チャットの費用上限に算入できません`,
    "「予算」で価格を入力してください。",
  ],
  answer_not_offered: () => ["この質問にその回答は使えません"],
} satisfies Partial<ProblemWordings>;
