import type { toolCosts as english } from "../en/toolCosts";

export const toolCosts: typeof english = {
  chatTools: {
    button: (tokens) => `ツール：1 リクエストあたり約 ${tokens} トークン`,
    title: "このチャットのツール",
    perRequest: (tokens) => `1 リクエストあたり約 ${tokens} トークン`,
    searching: (tokens) =>
      `モデルは必要なツールを検索します。一覧をすべて送ると ${tokens} トークンになります。`,
    builtIn: "組み込み",
    cost: (tools, tokens) => `ツール ${tools} 個 · ${tokens}`,
    noTools: "今はツールなし",
    noServers: "有効なサーバーはありません。",
    off: (count) => `${count} 個オフ`,
    thisChatOnly: "サーバー（このチャットのみ）",
    allOn: "すべてオン",
    allOff: "すべてオフ",
    manage: "サーバーを管理…",
  },
  sleep: {
    causes: {
      lazy: "最初の呼び出しで起動します。ツールは前回の実行時のものです。",
      idle: "使われていないため停止しました。次の呼び出しで再び起動します。",
      lifetime: "最長の実行時間に達したため停止しました。次の呼び出しで再び起動します。",
    },
    lazy: "最初の呼び出しで起動",
    lazyHint: "モデルには前回の実行時のツールを渡します。呼び出されるまで何も実行しません。",
    idle: "未使用で停止するまで（秒）",
    lifetime: "起動から停止するまで（秒）",
    never: "停止しない",
  },
};
