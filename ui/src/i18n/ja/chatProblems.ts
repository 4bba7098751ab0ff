import type { ProblemWordings } from "../wording";

export const chatProblems = {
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
} satisfies Partial<ProblemWordings>;
