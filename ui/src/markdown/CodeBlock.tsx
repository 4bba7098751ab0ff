import { memo, type ReactNode } from "react";

import { CopyButton } from "../components/CopyButton";
import { lazyModule } from "../components/lazyModule";
import { useText } from "../i18n/text";

/** Colouring more than this would make streaming stutter. */
const MAX_HIGHLIGHTED_LENGTH = 20_000;

const useHighlighter = lazyModule(() => import("./highlight"));

interface Props {
  code: string;
  language: string;
}

export const HighlightedCode = memo(function HighlightedCode({ code, language }: Props): ReactNode {
  const wanted = language !== "" && code.length <= MAX_HIGHLIGHTED_LENGTH;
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
        <HighlightedCode code={code} language={language} />
      </pre>
    </div>
  );
}
