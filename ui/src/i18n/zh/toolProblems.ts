import { formatNumber, type ProblemWordings } from "../wording";

export const toolProblems = {
  toolset_unknown: ({ name }) => [`没有名为 ${name} 的工具集`],
  server_not_left_out: ({ key }) => [
    `\`${key}\` 在 Hermes Agent 中会排除此服务器，在这里不会`,
    "如果不希望它运行，请关闭此服务器。",
  ],
  memory_full: ({ characters, limit }) => [
    `记忆将达到 ${formatNumber(characters)} 个字符，上限为 ${formatNumber(limit)}`,
    "请缩短、合并或移除条目。",
  ],
  memory_holds_secret: () => [
    "此条目似乎包含密钥",
    "记忆会在每个对话中发送给模型。请把密钥放在 .env 中，只记录其名称。",
  ],
  memory_entry_empty: () => ["条目为空", "请输入内容，或移除此条目。"],
  memory_entry_unclear: () => ["此条目已被更改", "请复制你的文本，然后重新打开此条目。"],
} satisfies Partial<ProblemWordings>;
