import { authCommand, formatNumber, type ProblemWordings } from "../wording";

const MOVE_ASIDE =
  "何も上書きしていません。置き換えるには、先に今あるものを別の場所へ移してください。";

export const setupProblems = {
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
} satisfies Partial<ProblemWordings>;
