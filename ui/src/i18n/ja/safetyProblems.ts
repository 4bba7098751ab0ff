import type { ProblemWordings } from "../wording";

export const safetyProblems = {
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
} satisfies Partial<ProblemWordings>;
