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
import { navigate, NEW_CHAT, type Route, useRoute } from "./route";
import { shortcutLabel } from "./shortcuts";

export function Sidebar(): ReactNode {
  const t = useText();
  const route = useRoute();
  const { profile } = useSettings();
  return (
    <nav className="sidebar" aria-label={t.shell.sidebar}>
      <div className="brand">
        <Logo />
        Hermes
        {profile && <span className="badge truncate">{profile}</span>}
      </div>
      <NavButton
        icon={SquarePen}
        label={t.shell.newChat}
        keys={shortcutLabel("newChat")}
        to={NEW_CHAT}
        current={route.screen === "chat" && route.session === null}
      />
      <ChatList />
      <HeldRow />
      <NavButton
        icon={Blocks}
        label={t.shell.tools}
        to={{ screen: "servers" }}
        current={route.screen === "servers" || route.screen === "server"}
      />
      <NavButton
        icon={CalendarClock}
        label={t.automations.title}
        to={{ screen: "automations" }}
        current={route.screen === "automations"}
      />
      <NavButton
        icon={ChartColumn}
        label={t.budgets.title}
        to={{ screen: "budgets" }}
        current={route.screen === "budgets"}
      />
      <NavButton
        icon={Settings}
        label={t.shell.settings}
        keys={shortcutLabel("settings")}
        to={{ screen: "settings" }}
        current={route.screen === "settings"}
      />
    </nav>
  );
}

interface NavButtonProps {
  icon: LucideIcon;
  label: string;
  keys?: string;
  to: Route;
  current: boolean;
}

function NavButton({ icon: Icon, label, keys, to, current }: NavButtonProps): ReactNode {
  return (
    <button
      className="nav-row"
      aria-current={current ? "page" : undefined}
      onClick={() => navigate(to)}
    >
      <Icon />
      <span className="truncate">{label}</span>
      {keys && <kbd aria-hidden>{keys}</kbd>}
    </button>
  );
}
