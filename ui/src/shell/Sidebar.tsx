import {
  Blocks,
  CalendarClock,
  ChartColumn,
  Inbox,
  type LucideIcon,
  PanelLeft,
  Settings,
  SquarePen,
} from "lucide-react";
import type { ReactNode } from "react";

import { useInbox } from "../automations/useInbox";
import { IconButton } from "../components/Button";
import { Logo } from "../components/Logo";
import { HeldRow } from "../held/HeldRow";
import { useText } from "../i18n/text";
import { FailedServerRows } from "../mcp/FailedServers";
import { ChatList } from "../sessions/ChatList";
import { useSettings } from "../settings/context";
import { UpdateRow } from "../updates/UpdateRow";
import { chatInView, navigate, NEW_CHAT, type Route, useRoute } from "./route";
import { shortcutLabel } from "./shortcuts";
import { SidebarEdge } from "./SidebarEdge";
import { toggleSidebar, useWindowState } from "./windowState";

export function Sidebar(): ReactNode {
  const t = useText();
  const { profile } = useSettings();
  const inbox = useInbox();
  const { screen } = useRoute();
  const isHidden = useWindowState((state) => state.is_sidebar_hidden);
  const width = useWindowState((state) => state.sidebar_width);
  return (
    <nav
      className="stack sidebar"
      aria-label={t.shell.sidebar}
      hidden={isHidden}
      style={{ width: width ?? undefined }}
    >
      <div className="row brand">
        <Logo />
        Hermes
        {profile && <span className="badge truncate">{profile}</span>}
        <IconButton small icon={PanelLeft} label={t.shell.hideSidebar} onClick={toggleSidebar} />
      </div>
      <NavButton
        icon={SquarePen}
        label={t.shell.newChat}
        keys={shortcutLabel("newChat")}
        to={NEW_CHAT}
      />
      <ChatList />
      <FailedServerRows />
      <HeldRow />
      <UpdateRow />
      {(inbox?.newest || screen === "inbox") && (
        <NavButton
          icon={Inbox}
          label={t.automations.inbox.title}
          count={inbox?.unread}
          to={{ screen: "inbox" }}
        />
      )}
      <NavButton icon={Blocks} label={t.shell.tools} to={{ screen: "servers" }} />
      <NavButton icon={CalendarClock} label={t.automations.title} to={{ screen: "automations" }} />
      <NavButton icon={ChartColumn} label={t.budgets.title} to={{ screen: "budgets" }} />
      <NavButton
        icon={Settings}
        label={t.shell.settings}
        keys={shortcutLabel("settings")}
        to={{ screen: "settings" }}
      />
      <SidebarEdge />
    </nav>
  );
}

interface NavButtonProps {
  icon: LucideIcon;
  label: string;
  keys?: string;
  /** How many things wait there. */
  count?: number;
  to: Route;
}

function NavButton({ icon: Icon, label, keys, count = 0, to }: NavButtonProps): ReactNode {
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
      <span className="truncate grow">{label}</span>{" "}
      {count > 0 && <span className="badge accent numeric">{count}</span>}
      {keys && <kbd aria-hidden>{keys}</kbd>}
    </button>
  );
}
