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

const TLS_IN_FRONT =
  "リスナー（既定ではポート 8644）の前に TLS プロキシかトンネルを置き、そのアドレスを `platforms.webhook.extra.public_url` に設定してください。";

const MOVE_ASIDE =
  "何も上書きしていません。置き換えるには、先に今あるものを別の場所へ移してください。";

const LACKS: Record<SandboxUnavailableReason, Wording> = {
  system: [
    "このシステムには Hermes が使えるサンドボックスがないため、サーバーを起動しませんでした",
    "サーバーを信頼できる場合に限り `sandbox` を削除してください。",
  ],
  bubblewrap: [
    "サンドボックスには bubblewrap が必要なため、サーバーを起動しませんでした",
    "システムの `bubblewrap` パッケージをインストールしてください。",
  ],
  remote: [
    "サンドボックスで実行できるのはローカルのプログラムだけのため、接続しませんでした",
    "サーバーを信頼できる場合に限り `sandbox` を削除してください。",
  ],
};

const FAULTS: Record<SandboxPathError, string> = {
  relative: "`/`、`~/`、`${workspaceFolder}` のいずれかで始まる完全なパスを書いてください。",
  missing: "存在しません。作成するか、修正してください。",
  protected: "Hermes 自身のファイルかキーが入っています。リストから外してください。",
  redirected: "サーバー自身が変更できるリンクを経由しています。実際のパスを指定してください。",
};

export const problems: ProblemWordings = {
  provider_sign_in_needed: ({ provider, scopes }) => [
    `${provider} へのサインインが必要です`,
    `先にターミナルで \`${authCommand(provider, scopes)}\` を実行してください。`,
  ],
  auth_provider_unknown: ({ provider, known }) => [
    `「${provider}」というサインイン先はありません`,
    `次から選んでください: ${known.join("、")}`,
  ],
  catalog_unknown: ({ name, suggestion }) => [
    `カタログに「${name}」という項目はありません`,
    suggestion
      ? `「${suggestion}」のことですか？`
      : "「スキルとツール」でカタログを検索してください。",
  ],
  manifest_newer: ({ name }) => [
    `「${name}」には新しいバージョンの Hermes が必要です`,
    "`hermes update` を実行してください。",
  ],
  manifest_invalid: ({ name }) => [`カタログの項目「${name}」は使えません`],
  link_unreadable: () => [
    "このインストール用リンクは使えません",
    "リンク全体をコピーし直すか、サーバーを手動で追加してください。",
  ],
  install_failed: ({ command, exit_code }) => [
    `\`${command}\` が失敗しました${exit_code === null ? "" : `（終了コード ${exit_code}）`}`,
    "原因を直してから再試行してください。何も保存していません。",
  ],
  value_needed: ({ name }) => [`\`${name}\` を入力してください`],
  address_ending: ({ name, ending, suggestion }) => [
    `\`${name}\` には \`${ending}\` で終わるアドレスが必要ですが、これは別のページです`,
    `おそらく \`${suggestion}\` です。`,
  ],
  secret_use_not_allowed: () => [
    "このリンクは保存済みのシークレットを渡しますが、まだ許可されていません",
  ],
  tools_unlisted: () => [
    "サーバーには接続できましたが、ツールの一覧が返されませんでした",
    "しばらくしてから再試行してください。サインインし直す必要はありません。",
  ],
  setup_gone: () => ["セットアップカードは閉じられたか、次の手順に進んでいます"],
  import_nothing_found: ({ program, looked_in }) => [
    `${program} からインポートできるものは見つかりませんでした`,
    `探した場所: ${looked_in.join("、")}`,
  ],
  file_exists: ({ path }) => [`${path} は別の内容ですでに存在します`, MOVE_ASIDE],
  key_not_imported: ({ key }) => [`\`${key}\` は Hermes に対応する設定がないため、引き継ぎません`],
  imported_switched_off: () => [
    "元のアプリでオフ、制限付き、または未承認のため、オフの状態でインポートします",
    "内容を確認してからオンにしてください。",
  ],
  skill_invalid: ({ path }) => [
    `${path} のスキルは使えません`,
    "SKILL.md の先頭に、2 行の `---` で囲んだ `name:` と `description:` が必要です。",
  ],
  skill_exists: ({ name }) => [`「${name}」というスキルはすでにあります`, MOVE_ASIDE],
  skill_unknown: ({ name }) => [
    `「${name}」というスキルはありません`,
    "名前が変わったか、削除された可能性があります。",
  ],
  instructions_cut: ({ path, characters }) => [
    `${path} は長いため、モデルには最初の ${formatNumber(characters)} 文字だけが渡されます`,
    "短くするか、一部をスキルに移してください。",
  ],
  gateway_running: ({ pid }) => [
    `このホームではすでにゲートウェイが動いています（プロセス ${pid}）`,
  ],
  gateway_failed: () => [
    "ゲートウェイを起動できませんでした",
    "ログは Hermes のホームの `logs/gateway.log` にあります。",
  ],
  gateway_stuck: ({ pid, seconds }) => [
    `ゲートウェイが ${seconds} 秒たっても停止しません`,
    `プロセス ${pid} を手動で終了してください。キューは残ります。`,
  ],
  listen_failed: ({ address }) => [
    `Webhook は ${address} で待ち受けできません`,
    "ポートを空けるか、`platforms.webhook.extra` の `host` か `port` を変えてください。",
  ],
  webhooks_off: () => [
    "Webhook はオフです",
    "`platforms.webhook.enabled` を true にしてください。",
  ],
  number_out_of_range: ({ key, least, most }) => [
    `\`${key}\` は ${least} から ${most} の間にしてください`,
  ],
  delivery_target_invalid: ({ target }) => [
    `「${target}」には送信できません`,
    "`log`、`telegram:CHAT_ID`、`slack:CHANNEL` のいずれかを指定してください。",
  ],
  schedule_invalid: ({ text }) => [
    `「${text}」はスケジュールとして読めません`,
    "`30m`、`every 2h`、`0 9 * * 1-5`、`2027-01-31 09:00` のように書いてください。",
  ],
  interval_not_in_minutes: () => ["間隔は分単位の整数にしてください"],
  schedule_over: () => [
    "このスケジュールには今後の時刻がありません",
    "これからの時刻を指定してください。",
  ],
  time_zone_unknown: ({ name }) => [
    `「${name}」は不明なタイムゾーンのため、ジョブは実行されません`,
    "`timezone` を `Asia/Tokyo` のような名前にするか、削除してください。",
  ],
  job_prompt_empty: () => ["ジョブにはプロンプトが必要です"],
  job_unknown: () => ["このジョブはもうありません"],
  job_ambiguous: () => ["その名前のジョブが複数あります"],
  job_busy: () => [
    "このジョブは待機中または実行中です",
    "同じジョブが重なって実行されることはありません。",
  ],
  too_many_jobs: ({ limit }) => [`ジョブは最大 ${limit} 件です`, "先にどれかを削除してください。"],
  run_timed_out: ({ seconds }) => [
    `実行は上限の ${seconds} 秒で停止されました`,
    "作業を減らすか、`gateway.run_timeout` を上げてください。",
  ],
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
  toolset_unknown: ({ name }) => [`${name} というツールセットはありません`],
  server_not_left_out: ({ key }) => [
    `\`${key}\` は Hermes Agent ではこのサーバーを除外しますが、ここでは除外しません`,
    "実行したくない場合は、サーバーをオフにしてください。",
  ],
  memory_full: ({ characters, limit }) => [
    `メモリが ${formatNumber(characters)} 文字になりますが、上限は ${formatNumber(limit)} 文字です`,
    "項目を短くするか、まとめるか、削除してください。",
  ],
  memory_holds_secret: () => [
    "この項目にはシークレットが含まれているようです",
    "メモリはすべてのチャットでモデルに送られます。シークレットは .env に置き、名前だけを書いてください。",
  ],
  memory_entry_empty: () => ["項目が空です", "内容を入力するか、項目を削除してください。"],
  memory_entry_unclear: () => [
    "この項目はすでに変更されています",
    "入力内容をコピーして、項目を開き直してください。",
  ],
  tools_withheld: ({ tools }) => [
    `追加・変更されたツール ${tools.length} 個を保留しています：${listNames(tools)}`,
    "このサーバーのほかのツールは引き続き使えます。",
  ],
  review_outdated: () => ["サーバーがツールを再び変更したため、何も承認していません"],
  sandbox_unavailable: ({ lack }) => LACKS[lack],
  sandbox_failed: () => [
    "サンドボックスを用意できなかったため、サーバーを起動しませんでした",
    "よくある原因は docs/security.md にあります。",
  ],
  sandbox_path: ({ path, fault }) => [`\`${path}\` はサンドボックスに渡せません`, FAULTS[fault]],
  chat_ambiguous: () => ["似たタイトルのチャットが複数あります", "サイドバーから選んでください。"],
  chat_empty: () => ["このチャットには対象になるメッセージがありません"],
  slash_usage: ({ usage }) => [`\`${usage}\` の形で入力してください`],
  nothing_to_compress: () => ["チャットが短いため、圧縮の必要はありません"],
  compression_failed: () => [
    "要約できませんでした。チャットは元のままです",
    "もう一度 `/compress` を実行するか、別のモデルを選んでください。",
  ],
  no_goal: () => ["このチャットに目標はありません", "`/goal 内容` で設定できます。"],
  goal_unjudged: () => [
    "達成を判定できなかったため、目標を一時停止しました",
    "再開すると続行します。",
  ],
  deny_rules_unreadable: ({ key }) => [
    `\`${key}\` を読めないため、ツールは実行されません`,
    "config.yaml で文字列のリストにしてください。",
  ],
  restriction_ignored: ({ key }) => [
    `\`${key}\` は Hermes Agent の制限で、ここでは何も制限しません`,
    "代わりに拒否ルールかツールセットのスイッチを使い、このキーは削除してください。",
  ],
  restriction_misspelled: ({ key, suggestion }) => [
    `\`${key}\` は不明なキーのため、何も制限しません`,
    `\`${suggestion}\` の誤りではありませんか？`,
  ],
  nothing_to_reveal: ({ name }) => [
    `\`${name}\` はファイルでも、このプロジェクトの伏せられた値でもありません`,
    "パスか、`DB_PASSWORD` のような名前を指定してください。",
  ],
  own_key_not_revealed: ({ name }) => [
    `\`${name}\` は Hermes 自身のものです`,
    "Hermes 自身のキーは開示できません。",
  ],
  reveal_needs_person: () => ["シークレットをチャットに開示できるのは人だけです"],
  sandbox_hides_path: ({ path }) => [
    `サーバーのコマンドが使う \`${path}\` を、サンドボックスが隠しています`,
    "読み取りを許可するか、書き込みが必要なら `sandbox.write` に追加してください。",
  ],
  no_changes: () => [
    "このチャットにはファイル変更の記録がありません",
    "記録されるのはエージェントによる変更だけです。",
  ],
  path_unchanged: ({ path }) => [
    `このチャットには \`${path}\` の変更の記録がありません`,
    "`/diff` で直前のターンが変更したファイルを確認できます。",
  ],
  checkpoint_failed: () => [
    "チェックポイントを使えませんでした",
    "空き容量を確認して、もう一度お試しください。",
  ],
  held_unknown: () => [
    "その変更はもう保留されていません",
    "`/held` で保留中の変更を確認できます。",
  ],
  held_outdated: () => [
    "保留中の変更は、もう適用できません",
    "破棄して、もう一度変更を依頼してください。",
  ],
  chat_app_unset: ({ platform, variable }) => [
    `${platform} は未設定か、オフになっています`,
    `トークンを \`.env\` の \`${variable}\` に設定してください。`,
  ],
  chat_app_no_users: ({ platform, variable }) => [
    `${platform} に登録されたユーザーがいないため、誰にも応答しません`,
    `自分のユーザー ID を \`.env\` の \`${variable}\` に設定してください。`,
  ],
  chat_app_token_refused: ({ platform, variable }) => [
    `${platform} がトークンを拒否しました`,
    `\`.env\` の \`${variable}\` を確認してください。`,
  ],
  chat_app_limiting: ({ platform, seconds }) => [
    `${platform} がリクエストを制限しています`,
    `${seconds} 秒後にもう一度お試しください。`,
  ],
  chat_app_failed: ({ platform }) => [
    `${platform} へのリクエストに失敗しました`,
    "ネットワークと、ボットがそのチャットに参加していることを確認してください。",
  ],
  chat_not_configured: ({ target }) => [
    `「${target}」は設定にあるチャットではありません`,
    "登録済みのユーザー、許可されたグループ、またはホームチャンネルを指定してください。",
  ],
  events_off: ({ server }) => [
    `${server} のイベントはオフです`,
    "その設定に `events: true` を追加するか、購読を終了してください。",
  ],
  public_url_needed: () => [
    "Webhook でイベントを受け取るには HTTPS のアドレスが必要です",
    TLS_IN_FRONT,
  ],
  callback_failed: ({ url }) => [`サーバーが ${url} に配信できませんでした`, TLS_IN_FRONT],
  events_missed: () => [
    "サーバーが一部のイベントをスキップしました",
    "その間の出来事は発生元で確認してください。",
  ],
  subscription_ended: () => [
    "サーバーが購読を終了しました",
    "エージェントにもう一度購読を依頼してください。",
  ],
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
