import { formatNumber, type ProblemWordings } from "../wording";

export const toolProblems = {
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
} satisfies Partial<ProblemWordings>;
