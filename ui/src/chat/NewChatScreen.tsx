import { Plug } from "lucide-react";
import { type ReactNode, useState } from "react";

import { Button } from "../components/Button";
import { Logo } from "../components/Logo";
import { Await, Header } from "../components/Page";
import { chat, mcp } from "../engine/commands";
import type { ChatOptions } from "../engine/protocol";
import { useQuery } from "../engine/useQuery";
import { useText } from "../i18n/text";
import { offersTools } from "../mcp/status";
import { prefetchedBlankChat, useFirstDraw } from "../shell/firstDraw";
import { navigate } from "../shell/route";
import { isOffered } from "../trust/offered";
import { Composer } from "./Composer";

export function NewChatScreen(): ReactNode {
  const t = useText();
  const blank = useQuery(chat.blank, [], "settings_changed", prefetchedBlankChat());
  const [chosen, setChosen] = useState<ChatOptions | null>(null);
  useFirstDraw(blank.state !== "loading");
  return (
    <>
      <Header title={t.shell.newChat} />
      <div className="welcome">
        <Logo />
        <h2 className="headline">{t.chat.welcome}</h2>
        <AvailableTools />
      </div>
      <div className="dock">
        <Await query={blank}>
          {({ options, draft }) => (
            <Composer
              session={null}
              savedDraft={draft}
              options={chosen ?? options}
              onOptions={(next) => chat.setOptions(null, next).then(setChosen)}
            />
          )}
        </Await>
      </div>
    </>
  );
}

function AvailableTools(): ReactNode {
  const t = useText();
  const servers = useQuery(mcp.list, [], "servers_changed").value?.servers;
  if (!servers) return null;
  const connected = servers.filter(offersTools);
  const tools = connected.flatMap((server) => server.tools).filter(isOffered);
  let label = t.chat.toolsAtHand(tools.length, connected.length);
  if (connected.length === 0) label = servers.length > 0 ? t.chat.noneConnected : t.chat.addServer;
  return (
    <Button look="quiet" icon={Plug} onClick={() => navigate({ screen: "servers" })}>
      {label}
    </Button>
  );
}
