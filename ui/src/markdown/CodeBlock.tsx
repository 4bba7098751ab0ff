import { memo, type ReactNode } from "react";

import { CopyButton } from "../components/CopyButton";
import { onDemand } from "../components/onDemand";
import { useText } from "../i18n/text";

/** Colouring more than this would make streaming stutter. */
const LONGEST_COLOURED = 20_000;

const useHighlighter = onDemand(() => import("./highlight"));

interface Props {
  code: string;
  language: string;
}

export const Coloured = memo(function Coloured({ code, language }: Props): ReactNode {
  const wanted = language !== "" && code.length <= LONGEST_COLOURED;
  const highlighter = useHighlighter(wanted);
  return <code>{wanted && highlighter ? highlighter.highlight(code, language) : code}</code>;
});

export function CodeBlock({ code, language }: Props): ReactNode {
  const t = useText();
  return (
    <div className="code-block">
      <div className="code-bar">
        <span className="truncate">{language}</span>
        <CopyButton text={code} label={t.chat.copyCode} />
      </div>
      <pre>
        <Coloured code={code} language={language} />
      </pre>
    </div>
  );
}
