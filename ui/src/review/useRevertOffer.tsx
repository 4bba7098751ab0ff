import { type ReactNode, useCallback, useState } from "react";

import { Button } from "../components/Button";
import { Dialog } from "../components/Dialog";
import { useText } from "../i18n/text";
import { RevealedText } from "../tools/RevealedText";

type Choice = "revert" | "keep" | "cancel";

interface Offer {
  files: string[];
  choose: (choice: Choice) => void;
}

/** Gives a dialog to draw, and a function that asks with it whether to revert `files`. */
export function useRevertOffer(): [ReactNode, (files: string[]) => Promise<Choice>] {
  const [offer, setOffer] = useState<Offer | null>(null);
  const ask = useCallback(
    (files: string[]) =>
      new Promise<Choice>((choose) => setOffer({ files, choose })).finally(() => setOffer(null)),
    [],
  );
  return [offer && <OfferDialog {...offer} />, ask];
}

function OfferDialog({ files, choose }: Offer): ReactNode {
  const t = useText();
  return (
    <Dialog title={t.review.offerTitle} onClose={() => choose("cancel")}>
      <div className="stack">
        <p className="muted">{t.review.offer(files.length)}</p>
        <ul className="offered-files mono" aria-label={t.review.files} tabIndex={0}>
          {files.map((name, index) => (
            <li key={index}>
              <RevealedText text={name} />
            </li>
          ))}
        </ul>
        <div className="actions">
          <Button onClick={() => choose("keep")}>{t.review.keepFiles}</Button>
          <Button look="primary" autoFocus onClick={() => choose("revert")}>
            {t.review.revertFiles}
          </Button>
        </div>
      </div>
    </Dialog>
  );
}
