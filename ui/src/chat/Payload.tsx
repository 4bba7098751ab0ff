import { type ReactNode, useMemo, useState } from "react";

import { Button } from "../components/Button";
import { CopyButton } from "../components/CopyButton";
import { revealHidden } from "../components/invisible";
import { useText } from "../i18n/text";
import { HighlightedCode } from "../markdown/CodeBlock";
import { WithLinks } from "../markdown/WithLinks";
import { indentJson } from "./indentJson";

const SHOWN_AT_FIRST = 20_000;

interface Props {
  label: string;
  text: string;
  hasLinks?: boolean;
  /** The text is code in this language. */
  language?: string;
  /** More buttons for its bar. */
  tools?: ReactNode;
}

/** Text as it was sent. JSON is indented. */
export function Payload({ label, text, hasLinks, language = "", tools }: Props): ReactNode {
  const t = useText();
  const [whole, setWhole] = useState(false);
  const json = useMemo(() => (text.length > 1_000_000 ? null : indentJson(text)), [text]);
  const laidOut = json ?? text;
  const shown = whole ? laidOut : laidOut.slice(0, SHOWN_AT_FIRST);
  return (
    <div className="payload" role="group" aria-label={label}>
      <div className="code-bar">
        <span className="grow truncate">{label}</span>
        {tools}
        <CopyButton text={text} />
      </div>
      {text === "" ? (
        <p className="hint">{t.chat.nothing}</p>
      ) : (
        <pre tabIndex={0}>
          {hasLinks && !json ? (
            <WithLinks text={revealHidden(shown)} />
          ) : (
            <HighlightedCode code={revealHidden(shown)} language={json ? "json" : language} />
          )}
        </pre>
      )}
      {shown.length < laidOut.length && (
        <Button small onClick={() => setWhole(true)}>
          {t.chat.showAll(laidOut.length)}
        </Button>
      )}
    </div>
  );
}
