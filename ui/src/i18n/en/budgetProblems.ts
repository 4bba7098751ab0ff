import type { ProblemWordings } from "../wording";

export const budgetProblems = {
  unknown_key: ({ key }) => [`\`${key}\` is not a known key`, "Correct or remove it."],
  tool_not_offered: ({ key, tool, suggestion }) => [
    `\`${key}\` names \`${tool}\`, which the server does not offer`,
    suggestion ? `Did you mean \`${suggestion}\`?` : "Correct or remove it.",
  ],
  limit_without_prices: ({ key }) => [
    `\`${key}\` has no effect until a tool has a price`,
    "Give prices on the server’s Budget page, or under `tool_costs`.",
  ],
  model_limit_reached: ({ used, limit }) => [
    `This chat has used about $${used} of the model, and its limit is $${limit}`,
    "Start a new chat, or raise the limit under Budgets.",
  ],
  model_unpriced: ({ model }) => [
    `The price of \`${model}\` is not known, so the chat’s cost limit cannot count it`,
    "Give its prices under Budgets.",
  ],
  answer_not_offered: () => ["This question does not take that answer"],
} satisfies Partial<ProblemWordings>;
