import { createElement, type ReactNode } from "react";

import { KeyArgument } from "../calls/CallName";
import type { CallView } from "../engine/protocol";
import { useText } from "../i18n/text";
import { findTranslation } from "../i18n/wording";
import { iconOf } from "./presentation";

interface Props {
  name: string;
  arguments: string;
  view?: CallView;
  /** How many calls it has made, if it is a script. */
  calls?: number;
}

/** The name of a built-in tool's call, and its main argument. */
export function BuiltInName({ name, arguments: json, view, calls }: Props): ReactNode {
  const t = useText();
  const label = findTranslation(t.builtIn, name);
  const items = view?.kind === "checklist" ? view.items : null;
  const meant = items?.filter(({ status }) => status !== "cancelled");
  const done = meant?.filter(({ status }) => status === "completed") ?? [];
  const ofScript = calls ? t.calls.count(calls) : undefined;
  const summary = meant ? t.views.doneOf(done.length, meant.length) : ofScript;
  return (
    <>
      {createElement(iconOf(name), { className: "muted" })}
      <span className={label ? "fixed" : "mono fixed"}>{label ?? name}</span>{" "}
      {summary ? (
        <span className="muted truncate">{summary}</span>
      ) : (
        <KeyArgument arguments={json} />
      )}
    </>
  );
}
