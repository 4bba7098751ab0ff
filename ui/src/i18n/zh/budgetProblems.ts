import type { ProblemWordings } from "../wording";

export const budgetProblems = {
  unknown_key: ({ key }) => [`\`${key}\` 不是已知的键`, "请更正或删除它。"],
  tool_not_offered: ({ key, tool, suggestion }) => [
    `\`${key}\` 中写了 \`${tool}\`，但服务器不提供这个工具`,
    suggestion ? `你是指 \`${suggestion}\` 吗？` : "请更正或删除它。",
  ],
  limit_without_prices: ({ key }) => [
    `在为工具定价之前，\`${key}\` 不起作用`,
    "请在服务器的“预算”页或 `tool_costs` 中填写价格。",
  ],
  model_limit_reached: ({ used, limit }) => [
    `此对话的模型费用约为 $${used}，上限是 $${limit}`,
    "请开始新对话，或在“预算”中调高上限。",
  ],
  model_unpriced: ({ model }) => [
    `\`${model}\` 的价格未知，无法计入对话的费用上限`,
    "请在“预算”中填写它的价格。",
  ],
  answer_not_offered: () => ["此问题不接受这个回答"],
} satisfies Partial<ProblemWordings>;
