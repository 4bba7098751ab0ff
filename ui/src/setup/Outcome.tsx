import { RotateCw } from "lucide-react";
import type { ReactNode } from "react";

import { Examples } from "../catalog/Examples";
import { Button } from "../components/Button";
import { focusWithoutScrolling } from "../components/focus";
import { Note } from "../components/Note";
import type { Problem, SetupOffer, TokenStorage } from "../engine/protocol";
import { useText } from "../i18n/text";
import { translateProblem } from "../i18n/wording";
import { TokenLocation } from "../oauth/SignInState";
import { detailOf } from "../problems/ProblemNote";
import { PostInstall } from "./Offer";

interface UnavailableProps {
  problem: Problem;
  token: TokenStorage | null;
  onDiscover: () => void;
  onClose: () => void;
}

export function ToolsUnavailable({
  problem,
  token,
  onDiscover,
  onClose,
}: UnavailableProps): ReactNode {
  const t = useText();
  const [what] = translateProblem(t.problems, problem);
  return (
    <div className="stack">
      <Note tone="warning" title={t.setup.unavailable}>
        <pre className="note-detail">{[what, detailOf(problem)].join("\n").trim()}</pre>
        <p className="muted">{t.setup.unavailableBody}</p>
      </Note>
      <TokenInFile token={token} />
      <div className="actions">
        <Button onClick={onClose}>{t.common.close}</Button>
        <Button ref={focusWithoutScrolling} look="primary" icon={RotateCw} onClick={onDiscover}>
          {t.setup.discover}
        </Button>
      </div>
    </div>
  );
}

interface DoneProps {
  offer: SetupOffer;
  token: TokenStorage | null;
  /** `null` for a server that was saved unreached. */
  tools: number | null;
  onClose: () => void;
}

export function Done({ offer, token, tools, onClose }: DoneProps): ReactNode {
  const t = useText();
  return (
    <div className="stack">
      {tools === null ? (
        <Note tone="warning" title={t.setup.unreached(offer.title)}>
          <p className="muted">{t.setup.unreachedBody}</p>
        </Note>
      ) : (
        <Note tone="success" title={t.setup.added(offer.title)}>
          <p className="muted">{t.setup.toolsOn(tools)}</p>
        </Note>
      )}
      <TokenInFile token={token} />
      <PostInstall text={offer.post_install} />
      <Examples examples={offer.examples} />
      <div className="pinned actions">
        <Button ref={focusWithoutScrolling} look="primary" onClick={onClose}>
          {t.setup.done}
        </Button>
      </div>
    </div>
  );
}

function TokenInFile({ token }: { token: TokenStorage | null }): ReactNode {
  return (
    token?.place === "file" && (
      <div>
        <TokenLocation place={token} />
      </div>
    )
  );
}
