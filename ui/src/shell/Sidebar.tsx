import {
  Blocks,
  CalendarClock,
  ChartColumn,
  type LucideIcon,
  Settings,
  SquarePen,
} from "lucide-react";
import type { ReactNode } from "react";

import { Logo } from "../components/Logo";
import { HeldRow } from "../held/HeldRow";
import { useText } from "../i18n/text";
import { ChatList } from "../sessions/ChatList";
import { useSettings } from "../settings/context";
import { chatInView, navigate, NEW_CHAT, type Route, useRoute } from "./route";
import { shortcutLabel } from "./shortcuts";

export function Sidebar(): ReactNode {
  const t = useText();
  const { profile } = useSettings();
  return (
    <nav className="stack sidebar" aria-label={t.shell.sidebar}>
      <div className="row brand">
        <Logo />
        Hermes
        {profile && <span className="badge truncate">{profile}</span>}
      </div>
      <NavButton
        icon={SquarePen}
        label={t.shell.newChat}
        keys={shortcutLabel("newChat")}
        to={NEW_CHAT}
      />
      <ChatList />
      <HeldRow />
      <NavButton icon={Blocks} label={t.shell.tools} to={{ screen: "servers" }} />
      <NavButton icon={CalendarClock} label={t.automations.title} to={{ screen: "automations" }} />
      <NavButton icon={ChartColumn} label={t.budgets.title} to={{ screen: "budgets" }} />
      <NavButton
        icon={Settings}
        label={t.shell.settings}
        keys={shortcutLabel("settings")}
        to={{ screen: "settings" }}
      />
    </nav>
  );
}

interface NavButtonProps {
  icon: LucideIcon;
  label: string;
  keys?: string;
  to: Route;
}

function NavButton({ icon: Icon, label, keys, to }: NavButtonProps): ReactNode {
  const route = useRoute();
  // A server's page belongs to Tools, and a saved chat has a row of its own.
  const screen = route.screen === "server" ? "servers" : route.screen;
  const current = screen === to.screen && chatInView(route) === null;
  return (
    <button
      className="row nav-row"
      aria-current={current ? "page" : undefined}
      onClick={() => navigate(to)}
    >
      <Icon />
      <span className="truncate">{label}</span>
      {keys && <kbd aria-hidden>{keys}</kbd>}
    </button>
  );
}
