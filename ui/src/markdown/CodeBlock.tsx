import { createContext, memo, type ReactNode, use, useMemo } from "react";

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

/** True for the part of a streamed reply that may still grow, and so is not drawn as a picture. */
export const GrowingContext = createContext(false);

export const HighlightedCode = memo(function HighlightedCode({ code, language }: Props): ReactNode {
  const wanted = language !== "" && code.length <= MAX_HIGHLIGHTED_LENGTH;
  const highlighter = useHighlighter(wanted);
  // A growing block is coloured again only when a line is whole.
  const lines = use(GrowingContext) ? code.slice(0, code.lastIndexOf("\n") + 1) : code;
  const coloured = useMemo(
    () => (wanted && highlighter ? highlighter.highlight(lines, language) : lines),
    [wanted, highlighter, lines, language],
  );
  return (
    <code>
      {coloured}
      {code.slice(lines.length)}
    </code>
  );
});

const usePreviews = lazyModule(() => import("./Preview"));

const isDrawable = ({ code, language }: Props): boolean =>
  language === "mermaid" ||
  (["svg", "xml", "html"].includes(language) && /^\s*(<\?xml[^>]*>\s*)?<svg[\s>]/.test(code));

export function CodeBlock(props: Props): ReactNode {
  const isDrawn = !use(GrowingContext) && isDrawable(props);
  const previews = usePreviews(isDrawn);
  return isDrawn && previews ? <previews.Preview {...props} /> : <CodeFrame {...props} />;
}

interface FrameProps extends Props {
  tools?: ReactNode;
  /** Shown in place of the code. */
  children?: ReactNode;
}

export function CodeFrame({ code, language, tools, children }: FrameProps): ReactNode {
  const t = useText();
  return (
    <div className="code-block">
      <div className="code-bar">
        <span className="truncate grow">{language}</span>
        {tools}
        <CopyButton text={code} label={t.chat.copyCode} />
      </div>
      {children ?? (
        <pre>
          <HighlightedCode code={code} language={language} />
        </pre>
      )}
    </div>
  );
}
