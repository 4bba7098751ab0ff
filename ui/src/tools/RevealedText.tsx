import type { ReactNode } from "react";

import { CopyButton } from "../components/CopyButton";
import { splitHidden } from "../components/invisible";

/** Shows text with its hidden characters written out, so that it cannot pass for other text. */
export function RevealedText({ text }: { text: string }): ReactNode {
  return splitHidden(text).map((piece, index) =>
    piece.isLabel ? (
      <span key={index} className="spelled">
        {piece.text}
      </span>
    ) : (
      piece.text
    ),
  );
}

interface SubjectProps {
  label: string;
  /** Follows the label. */
  where?: string;
  text: string;
}

/** What a question is about. It never scrolls, since its end could then go unread. */
export function Subject({ label, where, text }: SubjectProps): ReactNode {
  return (
    <div className="subject" role="group" aria-label={label}>
      <div className="code-bar">
        <span className="grow">
          <RevealedText text={where ?? label} />
        </span>
        <CopyButton text={text} />
      </div>
      <pre>
        <RevealedText text={text} />
      </pre>
    </div>
  );
}
