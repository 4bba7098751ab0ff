import { createElement, type ReactNode, useMemo } from "react";

import type { CallView } from "../engine/protocol";
import { useText } from "../i18n/text";
import { findTranslation } from "../i18n/wording";
import { iconOf, summarizeArguments } from "./presentation";
import { RevealedText } from "./RevealedText";

interface Props {
  name: string;
  arguments: string;
  view?: CallView;
}

/** The name of a built-in tool's call, and its main argument. */
export function BuiltInName({ name, arguments: json, view }: Props): ReactNode {
  const t = useText();
  const label = findTranslation(t.builtIn, name);
  const given = useMemo(() => summarizeArguments(json), [json]);
  let summary = given;
  if (view?.kind === "checklist") {
    const meant = view.items.filter(({ status }) => status !== "cancelled");
    const done = meant.filter(({ status }) => status === "completed");
    summary = { text: t.views.doneOf(done.length, meant.length), isCode: false };
  }
  return (
    <>
      {createElement(iconOf(name), { className: "muted" })}
      <span className={label ? "fixed" : "mono fixed"}>{label ?? name}</span>{" "}
      {summary && (
        <span
          className={summary.isCode ? "muted mono truncate" : "muted truncate"}
          title={summary.text}
        >
          <RevealedText text={summary.text} />
        </span>
      )}
    </>
  );
}
