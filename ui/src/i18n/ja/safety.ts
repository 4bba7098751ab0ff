import type { safety as english } from "../en/safety";

export const safety: typeof english = {
  modes: {
    label: "モード",
    names: { plan: "計画", ask: "編集前に確認", auto: "自動" },
    hints: {
      plan: "読み取りだけを行い、計画を示します",
      ask: "編集のたびに内容を示し、許可を待ちます",
      auto: "作業フォルダーを確認なしで編集します",
    },
    now: (name) => `モード：${name}`,
    carryOut: "この計画を実行",
    carryOutHint: "自動に切り替えます。返信して計画を直すこともできます。",
    carryOutMessage: "計画を実行してください。",
  },
  access: {
    label: "与えられる権限",
    needsMore: "制限付きのコマンドより多くの権限が必要です。",
    cannotConfine: "ここではコマンドを制限できないため、確認します。",
    needsUndo: "確認なしで実行するのは、変更を元に戻せる場合だけです。",
    deletes: "削除のおそれがあるコマンドは先に確認します。",
    lacks: {
      bubblewrap:
        "制限にはシステムの `bubblewrap` パッケージが必要ですが、インストールされていません。",
      system: "このシステムには Hermes が使えるサンドボックスがありません。",
      failed: "サンドボックスを用意できませんでした。",
    },
    confined: "制限付きで実行：書き込みは作業フォルダーのみで、ネットワークは使えません。",
    confinedWith: "制限付きで実行し、さらに次を許可します：",
    unconfined: "制限なしで実行：すべてのファイルとネットワークを使えます。",
    network: "ネットワーク",
    git: "git リポジトリへの書き込み（フックと設定を除く）",
    write: "書き込み先",
    read: "鍵とログイン情報の読み取り",
    exports: "以前のコマンドが設定した変数",
    noUndo: {
      switched_off: "チェックポイントがオフのため、元に戻せません。",
      reaches_outside:
        "チェックポイントにないファイルを変更する可能性があり、その変更は元に戻せません。",
      too_large: "作業フォルダーが大きすぎてチェックポイントを作れないため、元に戻せません。",
      unwritable:
        "チェックポイントを保存できないため、元に戻せません。ディスクが満杯かもしれません。",
    },
    reach: (kinds) =>
      `このチャットでの許可は、この権限での ${kinds} が対象です。「常に許可」は、今後求めるどの権限も対象にします。`,
    keep: "残す",
    delete: "削除",
    allowFolder: "このフォルダーの読み取りを許可",
  },
  denied: {
    title: "拒否ルール",
    hint: "どのモードでも、確認せずに拒否します。",
    lists: {
      commands: ["コマンド", "コマンドの各部分を調べます。* は任意の文字列です。"],
      paths: [
        "ファイルとフォルダー",
        "どのツールも読み書きできず、制限付きのコマンドからは見えません。",
      ],
      sites: ["ウェブサイト", "サブドメインも含みます。"],
    },
    add: "追加",
    example: (rule) => `例：${rule}`,
    addTo: (list) => `${list}に追加`,
    remove: (rule) => `${rule} を削除`,
  },
  held: {
    title: "保留中の変更",
    waiting: (count) => `${count} 件の変更が許可を待っています`,
    hint: "誰もいない間にエージェントが求めた変更です。以後のチャットやほかのプログラムに影響します。",
    none: "許可を待っている変更はありません",
    review: "確認",
    kinds: { memory: "メモリ", file: "ファイル" },
    from: (chat) => `「${chat}」から`,
    apply: "適用",
    discard: "破棄",
  },
  revealed: {
    some: "このチャットに開示しました：",
    hint: "ツールが読み取ると、伏せずにモデルへ渡されます。",
    none: "このチャットには何も開示していません",
    noneHint: "/reveal DB_PASSWORD のように、ファイルか変数を指定してください。",
  },
};
