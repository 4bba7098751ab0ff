import type {
  Expected,
  LocalModelHost,
  SandboxPathError,
  SandboxUnavailableReason,
} from "../../engine/protocol";
import {
  authCommand,
  formatNumber,
  listNames,
  type ProblemWordings,
  translateRule,
  type Wording,
} from "../wording";
import { rules } from "./rules";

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

const TLS_IN_FRONT =
  "请在监听器（默认端口 8644）前设置 TLS 代理或隧道，并将其地址填入 `platforms.webhook.extra.public_url`。";

const MOVE_ASIDE = "没有覆盖任何内容。如需替换，请先移走这里已有的。";

const LACKS: Record<SandboxUnavailableReason, Wording> = {
  system: [
    "此系统没有 Hermes 可用的沙盒，因此未启动服务器",
    "仅在信任该服务器时才移除 `sandbox`。",
  ],
  bubblewrap: ["沙盒需要 bubblewrap，因此未启动服务器", "请安装系统的 `bubblewrap` 软件包。"],
  remote: ["只有本地程序能在沙盒中运行，因此未连接服务器", "仅在信任该服务器时才移除 `sandbox`。"],
};

const FAULTS: Record<SandboxPathError, string> = {
  relative: "请写完整路径，以 `/`、`~/` 或 `${workspaceFolder}` 开头。",
  missing: "该路径不存在。请创建或更正。",
  protected: "其中有 Hermes 自己的文件或你的密钥。请将其移出列表。",
  redirected: "它经过一个服务器自己能修改的链接。请列出真实路径。",
};

export const problems: ProblemWordings = {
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
  gateway_running: ({ pid }) => [`此主目录已有网关在运行（进程 ${pid}）`],
  gateway_failed: () => ["网关未能启动", "日志位于 Hermes 主目录的 `logs/gateway.log`。"],
  gateway_stuck: ({ pid, seconds }) => [
    `网关在 ${seconds} 秒内没有停止`,
    `请手动结束进程 ${pid}。队列会保留。`,
  ],
  listen_failed: ({ address }) => [
    `Webhook 无法监听 ${address}`,
    "请释放该端口，或修改 `platforms.webhook.extra` 下的 `host` 或 `port`。",
  ],
  webhooks_off: () => ["Webhook 已关闭", "请将 `platforms.webhook.enabled` 设为 true。"],
  number_out_of_range: ({ key, least, most }) => [`\`${key}\` 必须在 ${least} 到 ${most} 之间`],
  delivery_target_invalid: ({ target }) => [
    `“${target}”不是有效的发送目标`,
    "请填写 `log`、`telegram:CHAT_ID` 或 `slack:CHANNEL`。",
  ],
  schedule_invalid: ({ text }) => [
    `“${text}”不是有效的时间表`,
    "请写成 `30m`、`every 2h`、`0 9 * * 1-5` 或 `2027-01-31 09:00` 的形式。",
  ],
  interval_not_in_minutes: () => ["间隔必须是整数分钟"],
  schedule_over: () => ["此时间表已没有将来的时间", "请给出一个尚未到来的时间。"],
  time_zone_unknown: ({ name }) => [
    `“${name}”不是已知的时区，因此任务都不会运行`,
    "请将 `timezone` 设为 `Asia/Shanghai` 这样的名称，或删除它。",
  ],
  job_prompt_empty: () => ["任务需要提示词"],
  job_unknown: () => ["此任务已不存在"],
  job_ambiguous: () => ["有多个任务使用这个名称"],
  job_busy: () => ["此任务已有一次运行在排队或进行中", "同一任务不会同时运行两次。"],
  too_many_jobs: ({ limit }) => [`最多只能有 ${limit} 个任务`, "请先移除一个。"],
  run_timed_out: ({ seconds }) => [
    `运行达到 ${seconds} 秒的时限，已被停止`,
    "请减少它的工作量，或调高 `gateway.run_timeout`。",
  ],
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
  tools_withheld: ({ tools }) => [
    `${tools.length} 个工具是新增或已变更的，已被暂扣：${listNames(tools)}`,
    "该服务器的其他工具照常可用。",
  ],
  review_outdated: () => ["服务器再次更改了工具，因此未接受任何内容"],
  sandbox_unavailable: ({ lack }) => LACKS[lack],
  sandbox_failed: () => ["无法建立沙盒，因此未启动服务器", "常见原因见 docs/security.md。"],
  sandbox_path: ({ path, fault }) => [`无法将 \`${path}\` 提供给沙盒`, FAULTS[fault]],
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
