import {
  FolderPen,
  GitCommitHorizontal,
  Globe,
  KeyRound,
  type LucideIcon,
  ShieldCheck,
  ShieldOff,
} from "lucide-react";
import type { ReactNode } from "react";

import { WithCode } from "../components/WithCode";
import type { Access, Problem } from "../engine/protocol";
import { useText } from "../i18n/text";
import { detailOf } from "../problems/ProblemNote";
import { RevealedText } from "../tools/RevealedText";
import { whyUnconfined } from "./confinement";

export const hasExtraAccess = ({ network, git, write, read, unconfined }: Access): boolean =>
  unconfined || network || git || write.length > 0 || read.length > 0;

interface Props {
  access: Access;
  /** Why commands cannot be confined on this machine. */
  problem: Problem | null;
}

/** Lists the access that a command gets. */
export function AccessList({ access, problem }: Props): ReactNode {
  const text = useText();
  const t = text.access;
  const row = (Icon: LucideIcon, words: string, path?: string): ReactNode => (
    <li key={words + (path ?? "")}>
      <Icon />
      <span>
        {words}{" "}
        {path && (
          <code className="path">
            <RevealedText text={path} />
          </code>
        )}
      </span>
    </li>
  );
  if (access.unconfined) {
    return (
      <div className="access unconfined" role="group" aria-label={t.label}>
        <ShieldOff />
        <div className="grow">
          <p className="strong">{t.unconfined}</p>
          {problem && (
            <p className="hint as-typed">
              <WithCode text={whyUnconfined(text, problem)} /> {detailOf(problem)}
            </p>
          )}
        </div>
      </div>
    );
  }
  return (
    <div className="access" role="group" aria-label={t.label}>
      <ShieldCheck />
      <div className="grow">
        <p className="muted">{hasExtraAccess(access) ? t.confinedWith : t.confined}</p>
        {hasExtraAccess(access) && (
          <ul>
            {access.network && row(Globe, t.network)}
            {access.git && row(GitCommitHorizontal, t.git)}
            {access.write.map((path) => row(FolderPen, t.write, path))}
            {access.read.map((path) => row(KeyRound, t.read, path))}
          </ul>
        )}
      </div>
    </div>
  );
}
