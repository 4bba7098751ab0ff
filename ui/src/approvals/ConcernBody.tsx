import type { ReactNode } from "react";

import { unhidden } from "../components/invisible";
import { Note } from "../components/Note";
import { WithCode } from "../components/WithCode";
import type { Concern } from "../engine/protocol";
import { useText } from "../i18n/text";
import { ViewOfCall } from "../tools/CallViews";
import { wordingOf } from "../tools/looks";
import { Subject } from "../tools/Unhidden";

function asCode(name: string): string {
  const pieces = unhidden(name).map(({ text }) => text);
  return `\`${pieces.join("").replaceAll("`", "⟨backtick⟩")}\``;
}

/** What one call of a built-in tool would do, and what a yes to it would lead to. */
export function ConcernBody({ concern }: { concern: Concern }): ReactNode {
  const t = useText();
  const { reason, subject, folder, risks, scopes, will_learn, preview } = concern;
  const listed = (names: string[]): string =>
    new Intl.ListFormat(t.locale).format(names.map(asCode));
  const shown = preview?.kind === "diff" ? preview.files.map(({ path }) => path) : [];
  const reach = wordingOf(t.concerns.reach, reason) ?? t.concerns.reach.other;
  return (
    <>
      {subject.split("\n").some((line) => !shown.includes(line)) && (
        <Subject
          label={wordingOf(t.concerns.subjects, reason) ?? t.concerns.subjects.other}
          where={folder === null ? undefined : t.concerns.in(folder)}
          text={subject}
        />
      )}
      {preview && <ViewOfCall view={preview} />}
      {risks.length > 0 && (
        <Note
          tone="warning"
          title={risks.map((risk) => (
            <span key={risk} className="risk">
              {t.concerns.risks[risk]}
            </span>
          ))}
        />
      )}
      {will_learn.length > 0 && (
        <Note tone="info" title={<WithCode text={t.concerns.willLearn(listed(will_learn))} />} />
      )}
      {scopes.length > 0 && (
        <p className="hint reach">
          <WithCode text={reach(listed(scopes))} />
        </p>
      )}
    </>
  );
}
