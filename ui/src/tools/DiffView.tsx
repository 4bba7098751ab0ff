import { type ReactNode, useMemo, useState } from "react";

import { splitHidden } from "../components/invisible";
import { lazyModule } from "../components/lazyModule";
import type { FileDiff } from "../engine/protocol";
import { useText } from "../i18n/text";
import type { ColouredSpan } from "./colouring";
import { diffLines, foldedPart } from "./diff";
import { RevealedText } from "./RevealedText";

const SIGNS = { added: "+", removed: "−", kept: "", gap: "⋯" };
/** Colouring more lines than this would hold up the page. */
const MAX_COLOURED_LINES = 2000;

const useColouring = lazyModule(() => import("./colouring"));

interface Props {
  file: FileDiff;
  /** How many lines show until it is unfolded. */
  folded: number;
}

export function DiffView({ file, folded }: Props): ReactNode {
  const t = useText();
  return (
    <div className="diff" role="group" aria-label={t.views.changesTo(file.path)}>
      <div className="view-bar">
        <span className="mono path grow">
          <RevealedText text={file.path} />
        </span>
        <LineCounts added={file.added} removed={file.removed} />
      </div>
      <DiffLines file={file} folded={folded} />
    </div>
  );
}

export function LineCounts({ added, removed }: Pick<FileDiff, "added" | "removed">): ReactNode {
  return (
    <span className="line-counts numeric">
      <span className="added">+{added}</span> <span className="removed">−{removed}</span>
    </span>
  );
}

export function DiffLines({ file, folded }: Props): ReactNode {
  const t = useText();
  const [whole, setWhole] = useState(false);
  const colouring = useColouring();
  const lines = useMemo(() => diffLines(file.hunks), [file.hunks]);
  const [start, end] = whole ? [0, lines.length] : foldedPart(lines, folded);
  const spans = useMemo(
    // Include some lines past the fold, since a removed line's replacement may be among them.
    () => colouring?.colour(lines.slice(0, Math.min(end + 50, MAX_COLOURED_LINES)), file.path),
    [colouring, lines, end, file.path],
  );
  return (
    <>
      {lines.slice(start, end).map(({ kind, number, text }, index) => (
        <div key={start + index} className={`diff-line mono ${kind}`}>
          <span aria-hidden>{number}</span>
          <span>{SIGNS[kind]}</span>
          <span className="as-typed">
            <Code text={text} spans={spans?.[start + index]} />
          </span>
        </div>
      ))}
      {end - start < lines.length ? (
        <button className="view-more" aria-expanded={false} onClick={() => setWhole(true)}>
          {t.views.moreLines(lines.length - (end - start))}
        </button>
      ) : (
        file.is_cut && <p className="view-more">{t.views.cut}</p>
      )}
    </>
  );
}

/** A line with hidden characters shows those, and gets no syntax colours. */
function Code({ text, spans }: { text: string; spans?: ColouredSpan[] }): ReactNode {
  if (!spans || splitHidden(text).length > 1) return <RevealedText text={text} />;
  return spans.map(({ text, className, changed }, index) => {
    if (!className && !changed) return text;
    const Tag = changed ? "mark" : "span";
    return (
      <Tag key={index} className={className}>
        {text}
      </Tag>
    );
  });
}
