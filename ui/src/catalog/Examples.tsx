import { MessageSquare } from "lucide-react";
import type { ReactNode } from "react";

import { useText } from "../i18n/text";

export function Examples({ examples }: { examples: string[] }): ReactNode {
  const t = useText();
  if (examples.length === 0) return null;
  return (
    <div className="examples">
      <p className="hint">{t.catalog.examples}</p>
      <ul>
        {examples.map((example, index) => (
          <li key={index}>
            <MessageSquare />
            <span className="as-typed">{example}</span>
          </li>
        ))}
      </ul>
    </div>
  );
}
