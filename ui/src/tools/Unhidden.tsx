import "./views.css";

import type { ReactNode } from "react";

import { CopyButton } from "../components/CopyButton";
import { unhidden } from "../components/invisible";

/** Text with whatever could make it look like another spelled out. */
export function Unhidden({ text }: { text: string }): ReactNode {
  return unhidden(text).map((piece, index) =>
    piece.spelled ? (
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
          <Unhidden text={where ?? label} />
        </span>
        <CopyButton text={text} />
      </div>
      <pre>
        <Unhidden text={text} />
      </pre>
    </div>
  );
}
