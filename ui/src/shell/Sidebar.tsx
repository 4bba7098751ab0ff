import {
  Blocks,
  CalendarClock,
  ChartColumn,
  type LucideIcon,
  Settings,
  SquarePen,
} from "lucide-react";
import type { ReactNode } from "react";

import { Mark } from "../components/Mark";
import { HeldRow } from "../held/HeldRow";
import { useText } from "../i18n/text";
import { ChatList } from "../sessions/ChatList";
import { useSettings } from "../settings/context";
import { go, NEW_CHAT, type Route, useRoute } from "./route";
import { shortcutLabel } from "./shortcuts";

export function Sidebar(): ReactNode {
  const t = useText();
  const route = useRoute();
  const { profile } = useSettings();
  return (
    <nav className="sidebar" aria-label={t.shell.sidebar}>
      <div className="brand">
        <Mark />
        Hermes
        {profile && <span className="badge truncate">{profile}</span>}
      </div>
      <Destination
        icon={SquarePen}
        label={t.shell.newChat}
        keys={shortcutLabel("newChat")}
        to={NEW_CHAT}
        current={route.screen === "chat" && route.session === null}
      />
      <ChatList />
      <HeldRow />
      <Destination
        icon={Blocks}
        label={t.shell.tools}
        to={{ screen: "servers" }}
        current={route.screen === "servers" || route.screen === "server"}
      />
      <Destination
        icon={CalendarClock}
        label={t.automations.title}
        to={{ screen: "automations" }}
        current={route.screen === "automations"}
      />
      <Destination
        icon={ChartColumn}
        label={t.budgets.title}
        to={{ screen: "budgets" }}
        current={route.screen === "budgets"}
      />
      <Destination
        icon={Settings}
        label={t.shell.settings}
        keys={shortcutLabel("settings")}
        to={{ screen: "settings" }}
        current={route.screen === "settings"}
      />
    </nav>
  );
}

interface DestinationProps {
  icon: LucideIcon;
  label: string;
  keys?: string;
  to: Route;
  current: boolean;
}

function Destination({ icon: Icon, label, keys, to, current }: DestinationProps): ReactNode {
  return (
    <button className="nav-row" aria-current={current ? "page" : undefined} onClick={() => go(to)}>
      <Icon />
      <span className="truncate">{label}</span>
      {keys && <kbd aria-hidden>{keys}</kbd>}
    </button>
  );
}
