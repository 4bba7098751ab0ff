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
  text: "テキスト",
  boolean: " true か false ",
  seconds: " 0 より大きい秒数",
  whole_number: "整数",
  list: "テキストのリスト",
  map: "名前と値のマップ",
  url: " http:// か https:// で始まるアドレス",
  name: " 1〜64 文字の英数字、ドット、ハイフン、アンダースコア",
  profile_name: " 1〜64 文字の英小文字、数字、ハイフン、アンダースコア",
  variable_name: " `=` を含まない変数名",
  header: " 1 行の有効な HTTP ヘッダー",
  choice: " docs/configuration.md に記載された値のいずれか",
  line: " 16 KiB 以内の 1 行",
  amount: " 0〜1,000,000,000,000 の数値（小数は 9 桁まで）",
  price: " 0 以上の数値か、小さい値を先に書いた範囲",
  percent: " 0〜100 の数値",
  share: " 0 より大きく 1 より小さい数値",
  unit: " 1 行で 1〜32 文字",
};

const RAISE_CONTEXT: Record<LocalModelHost | "other", string> = {
  ollama:
    "Ollama は長いプロンプトを警告なしに切り詰めます。`OLLAMA_CONTEXT_LENGTH=32768` を設定して再起動してください。",
  llama_cpp: "`--ctx-size 32768` を付けて llama-server を再起動してください。",
  lm_studio: "LM Studio でコンテキスト長を増やしてモデルを読み込み直してください。",
  other: "チャットを短くするか、別のモデルを選んでください。",
};

const TRY_AGAIN = "再試行するか、別のモデルを選んでください。";

export const problems: ProblemWordings = {
  ...setupProblems,
  ...automationProblems,
  ...budgetProblems,
  ...toolProblems,
  ...trustProblems,
  ...chatProblems,
  ...safetyProblems,
  ...chatAppProblems,
  file_unreadable: ({ path }) => [
    `${path} を読み込めませんでした`,
    "ファイルとその権限を確認してください。",
  ],
  file_unwritable: ({ path }) => [
    `${path} に書き込めませんでした`,
    "フォルダーの権限と空き容量を確認してください。",
  ],
  disk_full: ({ path }) => [
    `ディスクがいっぱいのため、${path} に書き込めませんでした`,
    "空き容量を増やしてから、もう一度お試しください。保存済みの内容は失われていません。",
  ],
  disk_read_only: ({ path }) => [
    `ディスクが読み取り専用のため、${path} に書き込めませんでした`,
    "書き込めるようにするか、ホームフォルダーを別のディスクにコピーして `HERMES_HOME` に指定してください。",
  ],
  file_too_large: ({ path, limit_kib }) => [
    `${path} が上限の ${formatNumber(limit_kib)} KiB を超えています`,
    "ファイルを小さくしてください。",
  ],
  file_syntax: ({ path, line, column }) => [
    `${path} の ${line} 行 ${column} 列目にエラーがあります`,
    "その行を修正してください。それまでは直前の有効な設定を使い、ファイルには書き込みません。",
  ],
  edit_unsafe: ({ key }) => [
    `config.yaml の他の部分に影響を与えずに \`${key}\` を変更できませんでした`,
    "エディターで変更してください。",
  ],
  invalid_value: ({ key, expected }) => [`\`${key}\` には${EXPECTED[expected]}を指定してください`],
  misspelled_key: ({ key, suggestion }) => [
    `\`${key}\` は不明なキーです`,
    `\`${suggestion}\` の誤りではありませんか？`,
  ],
  ignored_key: ({ key }) => [`\`${key}\` には対応していないため、効果はありません`],
  key_unset: ({ key }) => [`\`${key}\` は設定されていません`],
  variable_unset: ({ name }) => [
    `変数 \`${name}\` が設定されていません`,
    "値は .env に保存され、以後は表示されません。",
  ],
  profile_unknown: ({ name }) => [
    `「${name}」というプロファイルはありません`,
    `\`hermes -p ${name} setup\` を実行すると作成できます。`,
  ],
  folder_missing: ({ path }) => [
    `フォルダー ${path} が存在しません`,
    "作成するか、別のフォルダーを選んでください。",
  ],
  entry_incomplete: () => ["エントリーには `command` か `url` が必要です"],
  entry_unreadable: () => [
    "サーバーのエントリーとして読み取れません",
    "`command` か `url` を含む JSON または YAML を入力してください。",
  ],
  server_exists: ({ name }) => [
    `「${name}」というサーバーはすでにあります`,
    "別の名前にするか、先にそのサーバーを削除してください。",
  ],
  server_unknown: ({ name }) => [
    `「${name}」というサーバーはありません`,
    "名前が変更されたか、削除された可能性があります。",
  ],
  tool_unknown: ({ server, tool }) => [
    `サーバー「${server}」に \`${tool}\` というツールはありません`,
  ],
  program_missing: ({ program, comes_with }) => [
    `プログラム \`${program}\` が見つかりません`,
    comes_with
      ? `${comes_with.product} に含まれています。`
      : "インストールするか、コマンドにフルパスを指定してください。",
  ],
  program_failed: ({ program }) => [
    `プログラム \`${program}\` を起動できませんでした`,
    "実行権限のあるプログラムか確認してください。",
  ],
  server_exited: ({ exit_code }) => [
    exit_code === null
      ? "サーバーが終了しました"
      : `サーバーが終了コード ${exit_code} で終了しました`,
    "コマンド、引数、環境変数を確認してください。",
  ],
  server_slow: ({ seconds }) => [
    `サーバーが ${seconds} 秒以内に応答しませんでした`,
    "そのまま待つか、接続のタイムアウトを延ばしてください。",
  ],
  server_installing: ({ seconds, program }) => [
    `サーバーが ${seconds} 秒以内に応答しませんでした`,
    `\`${program}\` がまだインストール中かもしれません。`,
  ],
  server_not_ready: ({ name }) => [
    `サーバー「${name}」はまだ起動中です`,
    "ツールは次のターンから使えます。",
  ],
  unreachable: ({ url }) => [
    `${url} に接続できませんでした`,
    "アドレスと、サーバーが起動していることを確認してください。",
  ],
  server_unauthorized: () => [
    "サーバーが認証情報を拒否しました",
    "キーまたはトークンを確認してください。",
  ],
  server_protocol: () => [
    "サーバーがプロトコルに従っていません",
    "エントリーが MCP サーバーを指しているか確認してください。",
  ],
  tool_skipped: ({ tool }) => [`ツール \`${tool}\` を除外しました`],
  masked_value: ({ key }) => [
    `\`${key}\` に入っているのは伏せ字で、シークレットそのものではありません`,
    "実際の値を入力してください。",
  ],
  not_mcp_endpoint: ({ url }) => [
    `${url} は MCP のエンドポイントではありません`,
    "アドレスを確認してください。多くは /mcp で終わります。",
  ],
  server_message_too_large: ({ limit_mib }) => [
    `サーバーからのメッセージが上限の ${limit_mib} MiB を超えています`,
    "一度に求める量を減らしてください。",
  ],
  server_not_connected: ({ name }) => [
    `サーバー「${name}」は接続されていません`,
    "「スキルとツール」で有効にするか、再起動してください。",
  ],
  prompt_unknown: ({ command }) => [
    `プロンプト \`${command}\` を持つサーバーは接続されていません`,
    "/ を入力すると一覧が表示されます。",
  ],
  server_closed: () => ["サーバーが接続を閉じました"],
  server_refused: () => ["サーバーがエラーを返しました"],
  tls_unchecked: () => [
    "証明書を検証しないため、ネットワーク上の誰でもこのサーバーになりすませます",
    "`ssl_verify` を `false` ではなく CA 証明書のパスにしてください。",
  ],
  certificate_invalid: ({ path }) => [
    `${path} の証明書は使えません`,
    "PEM ファイルを指定してください。",
  ],
  field_invalid: ({ field, rule }) => [
    `\`${field}\` の値が正しくありません`,
    translateRule(rules, rule),
  ],
  sign_in_needed: ({ name }) => [`サーバー「${name}」へのサインインが必要です`],
  o_auth_unavailable: () => [
    "サーバーがサインインの方法を示していません",
    "キーを使うサーバーなら、ヘッダーに設定してください。",
  ],
  client_id_needed: () => [
    "このサービスには、自分で登録したアプリが必要です",
    "サービスの開発者設定でアプリを作り、その情報をここに入力してください。",
  ],
  redirect_port_taken: ({ port }) => [
    `サインインの戻り先のポート ${port} は使用中です`,
    "使用中のプログラムを終了するか、`oauth.redirect_port` を変更してください。",
  ],
  sign_in_refused: () => [
    "サインインが拒否されました",
    "もう一度試して、アクセスを許可してください。",
  ],
  sign_in_unsafe: () => [
    "信頼できないため、サインインを中止しました",
    "サーバーのアドレスを確認するか、提供元に連絡してください。",
  ],
  sign_in_timed_out: ({ seconds }) => [
    `サインインが ${seconds} 秒以内に完了しませんでした`,
    "再試行すると新しいリンクが作られます。",
  ],
  redirect_mismatch: () => [
    "このサインインの戻り先のアドレスではありません",
    "ブラウザーのアドレスバーからアドレス全体を貼り付けてください。",
  ],
  keychain_locked: () => [
    "キーチェーンがロックされているか、アクセスを拒否しました",
    "ロックを解除して再試行してください。トークンは消去されていません。",
  ],
  attachment_unread: ({ name }) => [`${name} を読み取れないため、モデルにはパスだけが渡されます`],
  attachment_scanned: ({ name, pages }) => [
    `${name} はスキャンされたもののようです。${pages} ページに文字がありません`,
  ],
  attachment_cut: ({ name, characters }) => [
    `${name} は長いため、モデルには最初の ${formatNumber(characters)} 文字だけが渡されます`,
  ],
  too_many_attachments: ({ limit }) => [
    `1 件のメッセージに添付できるのは ${limit} 個までです`,
    "残りは別のメッセージで送ってください。",
  ],
  model_sees_no_images: ({ model }) => [
    `モデル \`${model}\` には画像が渡されず、パスだけが渡されます`,
    "画像に対応したモデルを選んでください。",
  ],
  media_missing: () => ["ファイルはもうキャッシュにありません"],
  no_model: () => ["モデルが設定されていません", "設定で追加してください。"],
  provider_unknown: ({ provider }) => [
    `プロバイダー「${provider}」は未設定か、対応していません`,
    "設定するか、別のモデルを選んでください。",
  ],
  api_key_missing: ({ provider, variable }) => [
    `プロバイダー「${provider}」にはキーが必要です`,
    `設定で追加するか、.env に \`${variable}\` を書いてください。`,
  ],
  api_key_refused: () => [
    "プロバイダーがキーを拒否しました",
    "キーを確認して、入力し直してください。",
  ],
  model_unknown: ({ model }) => [
    `プロバイダーはモデル \`${model}\` を提供していません`,
    "ID を確認するか、別のモデルを選んでください。",
  ],
  rate_limited: () => [
    "プロバイダーがリクエストを制限しています",
    "少し待つか、別のモデルを選んでください。",
  ],
  out_of_credit: () => [
    "アカウントの残高がありません",
    "プロバイダーでチャージするか、別のモデルを選んでください。",
  ],
  message_exceeds_window: ({ window }) => [
    `このメッセージだけで、モデルの上限（${formatNumber(window)} トークン）を超えています`,
    "短く編集するか、より長い文脈を扱えるモデルを選んでください。",
  ],
  context_exceeded: () => [
    "チャットがこのモデルには長すぎます",
    "`/compress` を実行するか、新しいチャットを始めるか、一部のツールをオフにしてください。",
  ],
  model_failed: ({ status }) => [
    `プロバイダーがエラーを返しました${status === null ? "" : `（HTTP ${status}）`}`,
    TRY_AGAIN,
  ],
  stream_cut: () => ["応答が途中で切れました", TRY_AGAIN],
  model_silent: ({ seconds }) => [`モデルから ${seconds} 秒間応答がありませんでした`, TRY_AGAIN],
  reply_empty: () => ["モデルの応答が空でした", TRY_AGAIN],
  model_takes_no_tools: ({ model }) => [
    `モデル \`${model}\` はツールに対応していません`,
    "チャットはできますが、サーバーは使えません。",
  ],
  context_small: ({ tokens, host }) => [
    `このモデルのコンテキストは ${formatNumber(tokens)} トークンしかありません`,
    RAISE_CONTEXT[host ?? "other"],
  ],
  chat_unknown: ({ id }) => [
    `ID が \`${id}\` のチャットはありません`,
    "削除された可能性があります。",
  ],
  no_earlier_chat: () => ["続けられるチャットがありません"],
  chat_busy: () => [
    "このチャットではターンが実行中です",
    "終わるまでお待ちください。別のウィンドウやターミナルで実行中の場合もあります。",
  ],
  message_empty: () => ["メッセージが空です"],
  message_too_large: ({ limit_kib }) => [
    `メッセージが上限の ${formatNumber(limit_kib)} KiB を超えています`,
    "分けて送信してください。",
  ],
  iteration_limit: ({ limit }) => [
    `このターンはモデルへのリクエスト上限（${limit} 回）に達しました`,
    "続けるか、設定で上限を引き上げてください。",
  ],
  database_newer: ({ path }) => [
    `${path} は新しいバージョンの Hermes で書き込まれています`,
    "Hermes を更新してください。ファイルは変更していません。",
  ],
  database_damaged: ({ path }) => [
    `チャットのデータベース ${path} が壊れています`,
    "このファイルへの書き込みは停止しました。Hermes を終了し、同じ場所の `-wal`、`-shm` ファイルと一緒に別の場所へ移してください。その後、バックアップを戻すか、チャットのない状態で始めてください。",
  ],
  database_failed: ({ path }) => [
    `チャットのデータベース ${path} でエラーが発生しました`,
    "空き容量と権限を確認してください。ファイルが壊れている場合は別の場所へ移してください。",
  ],
  open_failed: ({ target }) => [`${target} を開けませんでした`],
  unexpected: () => [
    "Hermes の内部でエラーが発生しました",
    "繰り返す場合は Hermes を再起動してください。",
  ],
};
