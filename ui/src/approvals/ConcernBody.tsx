import type { ReactNode } from "react";

import { unhidden } from "../components/invisible";
import { Note } from "../components/Note";
import { WithCode } from "../components/WithCode";
import type { AskReason, Concern } from "../engine/protocol";
import { useText } from "../i18n/text";
import { wordingOf } from "../i18n/wording";
import { ViewOfCall } from "../tools/CallViews";
import { Subject } from "../tools/Unhidden";
import { AccessList } from "./AccessList";

const ABOUT_FILES: AskReason[] = [
  "outside_folder",
  "startup_file",
  "credentials",
  "edit",
  "replace",
  "created",
];

function asCode(name: string): string {
  const pieces = unhidden(name).map(({ text }) => text);
  return `\`${pieces.join("").replaceAll("`", "⟨backtick⟩")}\``;
}

/** What one call would do, and what a yes to it would lead to. */
export function ConcernBody({
  concern,
  children,
}: {
  concern: Concern;
  children?: ReactNode;
}): ReactNode {
  const t = useText();
  const { reason, subject, folder, risks, scopes, will_learn, preview } = concern;
  const { access, exports, no_confinement, no_checkpoint } = concern;
  const warnings = [
    ...risks.map((risk) => t.concerns.risks[risk]),
    ...(no_checkpoint ? [t.access.noUndo[no_checkpoint]] : []),
  ];
  // A path in a command is asked about with the whole command.
  const kind = folder !== null ? "command" : ABOUT_FILES.includes(reason) ? "files" : reason;
  const listed = (names: string[]): string =>
    new Intl.ListFormat(t.locale).format(names.map(asCode));
  const shown = preview?.kind === "diff" ? preview.files.map(({ path }) => path) : [];
  // A diff names a file of the working folder by the end of its path.
  const isShown = (line: string): boolean =>
    line === "" ||
    shown.some((path) => line === path || (reason === "edit" && line.endsWith(`/${path}`)));
  // The access in a scope such as `npm install [network]` is listed above it.
  const reach =
    reason === "command" && access
      ? t.access.reach(listed(scopes.map((scope) => scope.replace(/ \[.*/s, ""))))
      : (wordingOf(t.concerns.reach, reason) ?? t.concerns.reach.other)(listed(scopes));
  return (
    <>
      {!subject.split("\n").every(isShown) && (
        <Subject
          label={wordingOf(t.concerns.subjects, kind) ?? t.concerns.subjects.other}
          where={folder === null ? undefined : t.concerns.in(folder)}
          text={subject}
        />
      )}
      {exports.length > 0 && <Subject label={t.access.exports} text={exports.join("\n")} />}
      {preview && <ViewOfCall view={preview} deciding />}
      {children}
      {access && <AccessList access={access} problem={no_confinement} />}
      {warnings.length > 0 && (
        <Note
          tone="warning"
          title={warnings.map((warning) => (
            <span key={warning} className="risk">
              {warning}
            </span>
          ))}
        />
      )}
      {will_learn.length > 0 && (
        <Note tone="info" title={<WithCode text={t.concerns.willLearn(listed(will_learn))} />} />
      )}
      {scopes.length > 0 && (
        <p className="hint reach">
          <WithCode text={reach} />
        </p>
      )}
    </>
  );
}
