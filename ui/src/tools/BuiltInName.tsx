import { createElement, type ReactNode, useMemo } from "react";

import type { CallView } from "../engine/protocol";
import { useText } from "../i18n/text";
import { wordingOf } from "../i18n/wording";
import { gistOf, iconOf } from "./looks";
import { Unhidden } from "./Unhidden";

interface Props {
  name: string;
  arguments: string;
  view?: CallView;
}

/** What a call of one of our own tools does, and to what. */
export function BuiltInName({ name, arguments: json, view }: Props): ReactNode {
  const t = useText();
  const label = wordingOf(t.builtIn, name);
  const given = useMemo(() => gistOf(json), [json]);
  let gist = given;
  if (view?.kind === "checklist") {
    const meant = view.items.filter(({ status }) => status !== "cancelled");
    const done = meant.filter(({ status }) => status === "completed");
    gist = { text: t.views.doneOf(done.length, meant.length), isCode: false };
  }
  return (
    <>
      {createElement(iconOf(name), { className: "muted" })}
      <span className={label ? "fixed" : "mono fixed"}>{label ?? name}</span>{" "}
      {gist && (
        <span className={gist.isCode ? "muted mono truncate" : "muted truncate"} title={gist.text}>
          <Unhidden text={gist.text} />
        </span>
      )}
    </>
  );
}
