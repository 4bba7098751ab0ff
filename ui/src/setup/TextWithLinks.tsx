import type { ReactNode } from "react";

import { WithCode } from "../components/WithCode";
import { Link } from "../markdown/Link";

/** An https address, without the punctuation that follows it in a sentence. */
const ADDRESS = /(https:\/\/[^\s`]*[^\s`.,;:!?)"'])/;

/** A manifest's text, whose addresses can be opened. */
export function TextWithLinks({ text }: { text: string }): ReactNode {
  return (
    <span className="as-typed">
      {text
        .trim()
        .split(ADDRESS)
        .map((part, index) =>
          index % 2 ? (
            <Link key={index} href={part}>
              {part}
            </Link>
          ) : (
            <WithCode key={index} text={part} />
          ),
        )}
    </span>
  );
}
