import type { ReactNode } from "react";

/** Shows the words between backticks as code. */
export function WithCode({ text }: { text: string }): ReactNode {
  return text.split("`").map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part));
}
