import { authCommand, formatNumber, type ProblemWordings } from "../wording";

const MOVE_ASIDE = "没有覆盖任何内容。如需替换，请先移走这里已有的。";

export const setupProblems = {
  provider_sign_in_needed: ({ provider, scopes }) => [
    `需要先登录 ${provider}`,
    `请先在终端运行 \`${authCommand(provider, scopes)}\`。`,
  ],
  auth_provider_unknown: ({ provider, known }) => [
    `没有名为“${provider}”的登录提供方`,
    `可选的有：${known.join("、")}。`,
  ],
  catalog_unknown: ({ name, suggestion }) => [
    `目录中没有名为“${name}”的条目`,
    suggestion ? `你是指“${suggestion}”吗？` : "请在“技能与工具”中搜索目录。",
  ],
  manifest_newer: ({ name }) => [`“${name}”需要更新版本的 Hermes`, "请运行 `hermes update`。"],
  manifest_invalid: ({ name }) => [`目录条目“${name}”无法使用`],
  link_unreadable: () => ["此安装链接无法使用", "请重新复制完整的链接，或手动添加服务器。"],
  install_failed: ({ command, exit_code }) => [
    `\`${command}\` 运行失败${exit_code === null ? "" : `，退出码为 ${exit_code}`}`,
    "请排除原因后重试。没有保留任何内容。",
  ],
  value_needed: ({ name }) => [`请填写 \`${name}\``],
  address_ending: ({ name, ending, suggestion }) => [
    `\`${name}\` 必须是以 \`${ending}\` 结尾的地址，而这个地址是别的页面`,
    `正确的地址可能是 \`${suggestion}\``,
  ],
  secret_use_not_allowed: () => ["此链接会交出已保存的密钥，而你尚未允许"],
  tools_unlisted: () => ["服务器已连接，但没有给出工具列表", "请稍后重试，无需重新登录。"],
  setup_gone: () => ["设置卡片已关闭，或已进入下一步"],
  import_nothing_found: ({ program, looked_in }) => [
    `${program} 中没有可导入的内容`,
    `已查找：${looked_in.join("、")}`,
  ],
  file_exists: ({ path }) => [`${path} 已存在，且内容不同`, MOVE_ASIDE],
  key_not_imported: ({ key }) => [`\`${key}\` 在 Hermes 中没有对应项，不会导入`],
  imported_switched_off: () => [
    "它在原应用中已关闭、受限或未获批准，因此导入后处于关闭状态",
    "请检查后再启用。",
  ],
  skill_invalid: ({ path }) => [
    `${path} 中的技能无法使用`,
    "SKILL.md 应以两行 `---` 之间的 `name:` 和 `description:` 开头。",
  ],
  skill_exists: ({ name }) => [`名为“${name}”的技能已存在`, MOVE_ASIDE],
  skill_unknown: ({ name }) => [`没有名为“${name}”的技能`, "它可能已被重命名或移除。"],
  instructions_cut: ({ path, characters }) => [
    `${path} 较长，模型只会收到前 ${formatNumber(characters)} 个字符`,
    "请缩短它，或把部分内容移到技能中。",
  ],
} satisfies Partial<ProblemWordings>;
