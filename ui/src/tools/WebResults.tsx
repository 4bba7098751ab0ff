import type { ReactNode } from "react";

import { revealHidden } from "../components/invisible";
import { useText } from "../i18n/text";
import { Link } from "../markdown/Link";
import { hitsIn } from "./searchHits";

/** The pages that a search has found, each with the host that its link leads to. */
export function WebResults({ result }: { result: string }): ReactNode {
  const t = useText();
  const hits = hitsIn(result);
  if (hits.length === 0) return null;
  return (
    <ul className="steps web-results" aria-label={t.palette.results}>
      {hits.map(({ title, url, host }, index) => (
        <li key={index}>
          <Link href={url}>{revealHidden(title)}</Link>
          <span className="hint">{host}</span>
        </li>
      ))}
    </ul>
  );
}
