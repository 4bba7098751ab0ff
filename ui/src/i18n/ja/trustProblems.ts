import type { SandboxPathError, SandboxUnavailableReason } from "../../engine/protocol";
import { listNames, type ProblemWordings, type Wording } from "../wording";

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

export const trustProblems = {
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
} satisfies Partial<ProblemWordings>;
