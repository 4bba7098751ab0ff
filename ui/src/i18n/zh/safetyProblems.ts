import type { ProblemWordings } from "../wording";

export const safetyProblems = {
  deny_rules_unreadable: ({ key }) => [
    `无法读取 \`${key}\`，因此所有工具都不会运行`,
    "请在 config.yaml 中把它写成文本列表。",
  ],
  restriction_ignored: ({ key }) => [
    `\`${key}\` 能限制 Hermes Agent，但在这里不起任何限制作用`,
    "请改用拒绝规则或工具集开关，并删除此键。",
  ],
  restriction_misspelled: ({ key, suggestion }) => [
    `\`${key}\` 不是已知的键，因此不起任何限制作用`,
    `是否想写 \`${suggestion}\`？`,
  ],
  nothing_to_reveal: ({ name }) => [
    `\`${name}\` 既不是文件，也不是本项目中被遮蔽的值`,
    "请提供路径，或 `DB_PASSWORD` 这样的名称。",
  ],
  own_key_not_revealed: ({ name }) => [
    `\`${name}\` 属于 Hermes 自身`,
    "它自己的密钥永远不会公开。",
  ],
  reveal_needs_person: () => ["只有用户本人才能向对话公开密钥"],
  sandbox_hides_path: ({ path }) => [
    `沙箱隐藏了 \`${path}\`，而服务器的命令用到了它`,
    "请允许它读取；如需写入，请将其加入 `sandbox.write`。",
  ],
  no_changes: () => ["本对话没有文件更改记录", "只有智能体所做的更改才会被记录。"],
  path_unchanged: ({ path }) => [
    `本对话没有对 \`${path}\` 的更改记录`,
    "`/diff` 会列出上一轮更改的文件。",
  ],
  checkpoint_failed: () => ["无法使用检查点", "请检查剩余空间后重试。"],
  held_unknown: () => ["该更改已不在等待确认", "`/held` 会列出等待确认的更改。"],
  held_outdated: () => ["待确认的更改已不再适用", "请丢弃它，然后重新提出更改。"],
} satisfies Partial<ProblemWordings>;
