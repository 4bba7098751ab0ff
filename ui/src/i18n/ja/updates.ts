import type { updates as english } from "../en/updates";

export const updates: typeof english = {
  check: "更新を確認",
  checking: "新しいバージョンを探しています…",
  checkFailed: "更新を確認できませんでした",
  newest: "Hermes は最新です",
  newestBody: (version) => `${version} が最新のバージョンです。`,
  available: "更新があります",
  offer: (version) => `Hermes ${version} に更新`,
  offerBody: (version) => `現在は ${version} です。チャットと設定はそのまま残ります。`,
  notes: "変更点",
  later: "後で",
  install: "インストールして再起動",
  downloading: "ダウンロード中",
  hide: "バックグラウンドで続ける",
  restartToUpdate: "再起動して更新",
  working: "Hermes はまだ作業中です",
  stopAndInstall: "停止してインストール",
  installing: "インストール中です。パスワードを求められることがあります。",
  gatewayStays: "ゲートウェイは、「自動化」で停止して起動し直すまで古いバージョンのまま動きます。",
  gatewayStops:
    "インストーラーはゲートウェイと実行中の処理を止めることがあります。「自動化」で起動し直してください。",
  failed: "更新に失敗しました",
  stopped:
    "Hermes は更新のために動作を止めたので、再起動が必要です。ターミナルの `hermes update` でも更新できます。",
  restart: "Hermes を再起動",
  automatic: "更新を自動で確認",
  automaticHint: "起動時と 1 日 1 回確認します。同意するまでダウンロードしません。",
};
