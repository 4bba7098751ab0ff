import { SquareArrowRight, SquareDot, SquareMinus, SquarePlus, Undo2 } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useEffect, useId } from "react";

import { focusWithoutScrolling } from "../components/focus";
import { revealHidden } from "../components/invisible";
import type { ChangedFile } from "../engine/protocol";
import { useText } from "../i18n/text";

const ICONS = {
  added: SquarePlus,
  modified: SquareDot,
  deleted: SquareMinus,
  renamed: SquareArrowRight,
};

interface Props {
  files: ChangedFile[];
  current: number;
  onChoose: (index: number) => void;
}

/** The list is a single tab stop, and the arrow keys move within it. */
export function FileList({ files, current, onChoose }: Props): ReactNode {
  const t = useText();
  const id = useId();

  useEffect(() => {
    document.getElementById(`${id}${current}`)?.scrollIntoView({ block: "nearest" });
  }, [id, current]);

  const onKeyDown = (event: KeyboardEvent): void => {
    const last = files.length - 1;
    const to = { ArrowDown: current + 1, ArrowUp: current - 1, Home: 0, End: last }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    onChoose(Math.max(0, Math.min(last, to)));
  };

  return (
    <ul
      className="review-files"
      role="listbox"
      aria-label={t.review.files}
      aria-activedescendant={`${id}${current}`}
      tabIndex={0}
      ref={focusWithoutScrolling}
      onKeyDown={onKeyDown}
    >
      {files.map(({ path, diff, change, is_reverted }, index) => {
        const Icon = is_reverted ? Undo2 : ICONS[change];
        const shown = revealHidden(diff.path);
        const cut = Math.max(shown.lastIndexOf("/"), shown.lastIndexOf("\\"));
        const name = shown.slice(cut + 1);
        const folder = shown.slice(0, Math.max(cut, 0));
        const state = is_reverted ? t.review.reverted : t.review.kinds[change];
        return (
          <li
            key={path}
            id={`${id}${index}`}
            className={`row ${is_reverted ? "reverted" : change}`}
            role="option"
            aria-label={t.review.named(state, `${name} ${folder}`.trim())}
            aria-selected={index === current}
            title={shown}
            onClick={() => onChoose(index)}
          >
            <Icon />
            <span className="truncate name">{name}</span>{" "}
            <span className="truncate grow hint">{folder}</span>
          </li>
        );
      })}
    </ul>
  );
}
