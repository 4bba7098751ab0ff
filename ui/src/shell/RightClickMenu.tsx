import { Copy } from "lucide-react";
import { Fragment, type ReactNode, useEffect, useState } from "react";

import { offeredFor } from "../components/contextMenu";
import { copyText } from "../components/CopyButton";
import { type MenuAction, MenuItem, MenuSeparator, OpenMenu } from "../components/Menu";
import { returningFocusTo } from "../components/popup";
import { useText } from "../i18n/text";
import { runWithToast } from "../problems/report";

interface Opened {
  left: number;
  top: number;
  groups: MenuAction[][];
  focused: Element | null;
}

/** Takes the place of the web view's own menu, whose Back and Reload mean nothing here. */
export function RightClickMenu(): ReactNode {
  const t = useText();
  const [opened, setOpened] = useState<Opened | null>(null);
  useEffect(() => {
    const open = (event: MouseEvent): void => {
      // A text field keeps the system's menu, which has Paste and the spelling checker.
      if (event.target instanceof Element && event.target.matches("input, textarea")) return;
      event.preventDefault();
      const selected = String(getSelection());
      const copy = {
        label: t.common.copy,
        icon: Copy,
        onSelect: () => runWithToast(copyText(selected)),
      };
      const groups = [...(selected ? [[copy]] : []), ...offeredFor(event)];
      const focused = document.activeElement;
      setOpened(
        groups.length > 0 ? { left: event.clientX, top: event.clientY, groups, focused } : null,
      );
    };
    document.addEventListener("contextmenu", open);
    return () => document.removeEventListener("contextmenu", open);
  }, [t]);
  if (!opened) return null;

  const { left, top, groups, focused } = opened;
  return (
    <OpenMenu
      key={`${left} ${top}`}
      trigger={<span style={{ position: "fixed", left, top }} aria-hidden />}
      onClose={() => setOpened(null)}
      align="start"
      aria-label={t.menus.title}
      aria-labelledby={undefined}
      onCloseAutoFocus={returningFocusTo(focused)}
    >
      {groups.map((actions, index) => (
        <Fragment key={index}>
          {index > 0 && <MenuSeparator />}
          {actions.map((action) => (
            <MenuItem key={action.label} {...action} />
          ))}
        </Fragment>
      ))}
    </OpenMenu>
  );
}
