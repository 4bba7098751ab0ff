import "./views.css";

import { type ReactNode, useMemo, useState } from "react";

import { unhidden } from "../components/invisible";
import { onDemand } from "../components/onDemand";
import type { FileDiff } from "../engine/protocol";
import { useText } from "../i18n/text";
import type { Span } from "./colouring";
import { diffLines, foldedPart } from "./diff";
import { Unhidden } from "./Unhidden";

const SIGNS = { added: "+", removed: "−", kept: "", gap: "⋯" };
/** Colouring more lines than this would hold up the page. */
const MAX_COLOURED = 2000;

const useColouring = onDemand(() => import("./colouring"));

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
          <Unhidden text={file.path} />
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
    // Some lines beyond the fold, since they may hold what a removed line has become.
    () => colouring?.colour(lines.slice(0, Math.min(end + 50, MAX_COLOURED)), file.path),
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

/** A line that hides something has that spelled out, in place of colours. */
function Code({ text, spans }: { text: string; spans?: Span[] }): ReactNode {
  if (!spans || unhidden(text).length > 1) return <Unhidden text={text} />;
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
