import type { Expected, LocalModelHost } from "../../engine/protocol";
import { formatNumber, type ProblemWordings, translateRule } from "../wording";
import { automationProblems } from "./automationProblems";
import { budgetProblems } from "./budgetProblems";
import { chatAppProblems } from "./chatAppProblems";
import { chatProblems } from "./chatProblems";
import { rules } from "./rules";
import { safetyProblems } from "./safetyProblems";
import { setupProblems } from "./setupProblems";
import { toolProblems } from "./toolProblems";
import { trustProblems } from "./trustProblems";

const EXPECTED: Record<Expected, string> = {
  text: "文本",
  boolean: " true 或 false",
  seconds: "大于零的秒数",
  whole_number: "整数",
  list: "文本值的列表",
  map: "名称到值的映射",
  url: "以 http:// 或 https:// 开头的地址",
  name: " 1 到 64 个字母、数字、点、连字符或下划线",
  profile_name: " 1 到 64 个小写字母、数字、连字符或下划线",
  variable_name: "不含 `=` 的变量名",
  header: "单行的有效 HTTP 请求头",
  choice: " docs/configuration.md 中列出的值之一",
  line: "不超过 16 KiB 的单行文本",
  amount: " 0 到 1,000,000,000,000 之间、最多 9 位小数的数字",
  price: "不小于 0 的数字，或较小值在前的范围",
  percent: " 0 到 100 之间的数字",
  share: "大于 0 且小于 1 的数字",
  unit: "单行的 1 到 32 个字符",
};

const RAISE_CONTEXT: Record<LocalModelHost | "other", string> = {
  ollama: "Ollama 会悄悄截断更长的提示。请设置 `OLLAMA_CONTEXT_LENGTH=32768` 后重启它。",
  llama_cpp: "请使用 `--ctx-size 32768` 重启 llama-server。",
  lm_studio: "请在 LM Studio 中以更大的上下文长度重新加载模型。",
  other: "请保持对话简短，或选择其他模型。",
};

const TRY_AGAIN = "请重试，或选择其他模型。";

export const problems: ProblemWordings = {
  ...setupProblems,
  ...automationProblems,
  ...budgetProblems,
  ...toolProblems,
  ...trustProblems,
  ...chatProblems,
  ...safetyProblems,
  ...chatAppProblems,
  file_unreadable: ({ path }) => [`无法读取 ${path}`, "请检查该文件及其权限。"],
  file_unwritable: ({ path }) => [`无法写入 ${path}`, "请检查文件夹权限和剩余空间。"],
  disk_full: ({ path }) => [
    `磁盘已满，无法写入 ${path}`,
    "请释放一些空间后重试。已保存的内容完好无损。",
  ],
  disk_read_only: ({ path }) => [
    `磁盘为只读，无法写入 ${path}`,
    "请将磁盘设为可写，或把主文件夹复制到其他磁盘，并将 `HERMES_HOME` 指向该副本。",
  ],
  file_too_large: ({ path, limit_kib }) => [
    `${path} 超过了 ${formatNumber(limit_kib)} KiB 的上限`,
    "请缩小该文件。",
  ],
  file_syntax: ({ path, line, column }) => [
    `${path} 第 ${line} 行第 ${column} 列有错误`,
    "请修正该行。在此之前，Hermes 会沿用上一次有效的设置，也不会写入该文件。",
  ],
  edit_unsafe: ({ key }) => [
    `无法在不影响 config.yaml 其余内容的情况下更改 \`${key}\``,
    "请在编辑器中进行此更改。",
  ],
  invalid_value: ({ key, expected }) => [`\`${key}\` 必须是${EXPECTED[expected]}`],
  misspelled_key: ({ key, suggestion }) => [
    `\`${key}\` 不是已知的键`,
    `是否应为 \`${suggestion}\`？`,
  ],
  ignored_key: ({ key }) => [`不支持 \`${key}\`，该设置不会生效`],
  key_unset: ({ key }) => [`未设置 \`${key}\``],
  variable_unset: ({ name }) => [
    `未设置变量 \`${name}\``,
    "它的值会保存在 .env 中，之后不会再显示。",
  ],
  profile_unknown: ({ name }) => [
    `没有名为“${name}”的配置档`,
    `运行 \`hermes -p ${name} setup\` 即可创建。`,
  ],
  folder_missing: ({ path }) => [`文件夹 ${path} 不存在`, "请创建该文件夹，或选择其他文件夹。"],
  entry_incomplete: () => ["条目需要 `command` 或 `url`"],
  entry_unreadable: () => [
    "这段文本不是服务器条目",
    "请提供包含 `command` 或 `url` 的 JSON 或 YAML。",
  ],
  server_exists: ({ name }) => [`已存在名为“${name}”的服务器`, "请换一个名称，或先移除该服务器。"],
  server_unknown: ({ name }) => [`没有名为“${name}”的服务器`, "它可能已被重命名或移除。"],
  tool_unknown: ({ server, tool }) => [`服务器“${server}”没有名为 \`${tool}\` 的工具`],
  program_missing: ({ program, comes_with }) => [
    `找不到程序 \`${program}\``,
    comes_with ? `它随 ${comes_with.product} 一起安装。` : "请安装它，或在命令中填写完整路径。",
  ],
  program_failed: ({ program }) => [
    `无法启动程序 \`${program}\``,
    "请确认该文件是你有权运行的程序。",
  ],
  server_exited: ({ exit_code }) => [
    exit_code === null ? "服务器已退出" : `服务器已退出，退出码 ${exit_code}`,
    "请检查它的命令、参数和环境变量。",
  ],
  server_slow: ({ seconds }) => [
    `服务器在 ${seconds} 秒内没有响应`,
    "可以继续等待，或调大连接超时。",
  ],
  server_installing: ({ seconds, program }) => [
    `服务器在 ${seconds} 秒内没有响应`,
    `\`${program}\` 可能仍在安装它。`,
  ],
  server_not_ready: ({ name }) => [`服务器“${name}”仍在启动`, "它的工具将在下一轮加入。"],
  unreachable: ({ url }) => [`无法连接 ${url}`, "请检查地址，并确认服务器正在运行。"],
  server_unauthorized: () => ["服务器拒绝了凭据", "请检查密钥或令牌。"],
  server_protocol: () => ["服务器未遵循协议", "请确认该条目指向的是 MCP 服务器。"],
  tool_skipped: ({ tool }) => [`已跳过工具 \`${tool}\``],
  masked_value: ({ key }) => [`\`${key}\` 中是隐藏机密的标记，而不是机密本身`, "请输入真实的值。"],
  not_mcp_endpoint: ({ url }) => [`${url} 不是 MCP 端点`, "请检查地址，它通常以 /mcp 结尾。"],
  server_message_too_large: ({ limit_mib }) => [
    `服务器的消息超过了 ${limit_mib} MiB 的上限`,
    "请减少每次请求的内容。",
  ],
  server_not_connected: ({ name }) => [`服务器“${name}”未连接`, "请在“技能与工具”中启用或重启它。"],
  prompt_unknown: ({ command }) => [
    `已连接的服务器都没有提示词 \`${command}\``,
    "输入 / 可查看现有的提示词。",
  ],
  server_closed: () => ["服务器关闭了连接"],
  server_refused: () => ["服务器返回了错误"],
  tls_unchecked: () => [
    "未校验证书，网络上的任何人都可以冒充此服务器",
    "请把 `ssl_verify` 从 `false` 改为其 CA 证书的路径。",
  ],
  certificate_invalid: ({ path }) => [`无法使用 ${path} 中的证书`, "请提供 PEM 文件。"],
  field_invalid: ({ field, rule }) => [`\`${field}\` 的值不正确`, translateRule(rules, rule)],
  sign_in_needed: ({ name }) => [`服务器“${name}”需要你登录`],
  o_auth_unavailable: () => ["服务器没有说明如何登录", "如果它使用密钥，请填入请求头。"],
  client_id_needed: () => [
    "此服务要求使用你自己注册的应用",
    "请在其开发者设置中创建应用，并在这里填写信息。",
  ],
  redirect_port_taken: ({ port }) => [
    `登录回调所用的端口 ${port} 已被占用`,
    "请关闭占用它的程序，或更改 `oauth.redirect_port`。",
  ],
  sign_in_refused: () => ["登录被拒绝", "请重试并允许访问。"],
  sign_in_unsafe: () => ["此次登录不可信，已被中止", "请检查服务器地址，或告知其提供方。"],
  sign_in_timed_out: ({ seconds }) => [`登录未在 ${seconds} 秒内完成`, "请重试以获取新链接。"],
  redirect_mismatch: () => ["这不是此次登录返回的地址", "请粘贴浏览器地址栏中的完整地址。"],
  keychain_locked: () => ["钥匙串已锁定或拒绝访问", "请解锁后重试。没有令牌被删除。"],
  attachment_unread: ({ name }) => [`无法读取 ${name}，模型只会收到它的路径`],
  attachment_scanned: ({ name, pages }) => [`${name} 似乎是扫描件：有 ${pages} 页没有文字`],
  attachment_cut: ({ name, characters }) => [
    `${name} 较长，模型只会收到前 ${formatNumber(characters)} 个字符`,
  ],
  too_many_attachments: ({ limit }) => [
    `每条消息最多可带 ${limit} 个附件`,
    "其余的请随下一条消息发送。",
  ],
  model_sees_no_images: ({ model }) => [
    `模型 \`${model}\` 看不到图片，只会收到图片的路径`,
    "请选择支持图像的模型。",
  ],
  media_missing: () => ["该文件已不在缓存中"],
  no_model: () => ["尚未设置模型", "请在设置中添加。"],
  provider_unknown: ({ provider }) => [
    `提供商“${provider}”未设置或不受支持`,
    "请先设置，或选择其他模型。",
  ],
  api_key_missing: ({ provider, variable }) => [
    `提供商“${provider}”需要密钥`,
    `请在设置中添加，或在 .env 中设置 \`${variable}\`。`,
  ],
  api_key_refused: () => ["提供商拒绝了该密钥", "请核对密钥并重新输入。"],
  model_unknown: ({ model }) => [`提供商不提供模型 \`${model}\``, "请核对 ID，或选择其他模型。"],
  rate_limited: () => ["提供商正在限制请求频率", "请稍候，或选择其他模型。"],
  out_of_credit: () => ["账户余额不足", "请到提供商处充值，或选择其他模型。"],
  message_exceeds_window: ({ window }) => [
    `仅这条消息就超出了模型的 ${formatNumber(window)} 个 token 上限`,
    "请删减内容，或选择上下文更长的模型。",
  ],
  context_exceeded: () => [
    "对话超出了此模型的长度上限",
    "请运行 `/compress`、开始新对话，或关闭部分工具。",
  ],
  model_failed: ({ status }) => [
    `提供商返回了错误${status === null ? "" : `（HTTP ${status}）`}`,
    TRY_AGAIN,
  ],
  stream_cut: () => ["回复中断了", TRY_AGAIN],
  model_silent: ({ seconds }) => [`模型在 ${seconds} 秒内没有任何输出`, TRY_AGAIN],
  reply_empty: () => ["模型返回了空回复", TRY_AGAIN],
  model_takes_no_tools: ({ model }) => [
    `模型 \`${model}\` 不支持工具`,
    "它可以对话，但无法使用你的服务器。",
  ],
  context_small: ({ tokens, host }) => [
    `该模型当前的上下文只有 ${formatNumber(tokens)} token`,
    RAISE_CONTEXT[host ?? "other"],
  ],
  chat_unknown: ({ id }) => [`没有 ID 为 \`${id}\` 的对话`, "它可能已被删除。"],
  no_earlier_chat: () => ["没有可以继续的对话"],
  chat_busy: () => ["此对话有一轮正在进行", "请等待它结束；它可能在另一个窗口或终端中运行。"],
  message_empty: () => ["消息为空"],
  message_too_large: ({ limit_kib }) => [
    `消息超过了 ${formatNumber(limit_kib)} KiB 的上限`,
    "请分几次发送。",
  ],
  iteration_limit: ({ limit }) => [
    `本轮已达到 ${limit} 次模型请求的上限`,
    "可以继续，或在设置中调高上限。",
  ],
  database_newer: ({ path }) => [
    `${path} 由更新版本的 Hermes 写入`,
    "请更新 Hermes。该文件未被改动。",
  ],
  database_damaged: ({ path }) => [
    `对话数据库 ${path} 已损坏`,
    "Hermes 不会再写入该文件。请退出 Hermes，将它连同旁边的 `-wal` 和 `-shm` 文件一起移走，然后放入备份，或从空白对话列表重新开始。",
  ],
  database_failed: ({ path }) => [
    `对话数据库 ${path} 出错`,
    "请检查剩余空间和权限。如果文件已损坏，请将它移走。",
  ],
  open_failed: ({ target }) => [`无法打开 ${target}`],
  unexpected: () => ["Hermes 内部出现错误", "如果再次出现，请重启 Hermes。"],
};
