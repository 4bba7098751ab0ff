import type { ProblemWordings } from "../wording";

export const chatProblems = {
  chat_ambiguous: () => ["Several chats have a title like that", "Choose one in the sidebar."],
  chat_empty: () => ["This chat has no messages to do that with"],
  slash_usage: ({ usage }) => [`Write it as \`${usage}\``],
  nothing_to_compress: () => ["The chat is too short to compress"],
  compression_failed: () => [
    "The chat could not be summarized, and is as it was",
    "Try `/compress` again, or choose another model.",
  ],
  no_goal: () => ["This chat has no goal", "Set one with `/goal TEXT`."],
  goal_unjudged: () => ["The goal is paused, since it could not be judged", "Resume it to go on."],
} satisfies Partial<ProblemWordings>;
