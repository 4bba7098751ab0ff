import { ArrowLeft, FlaskConical, RotateCw, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";

import { Resources } from "../attachments/Resources";
import { BudgetTab } from "../budgets/BudgetTab";
import { setEdits, useEdits } from "../budgets/edits";
import { Button, IconButton } from "../components/Button";
import { Confirm } from "../components/Dialog";
import { Await, Page } from "../components/Page";
import { type Tab, Tabs } from "../components/Tabs";
import { attachments, chat, mcp } from "../engine/commands";
import type { ServerCheck, ServerView } from "../engine/protocol";
import { useQuery } from "../engine/useQuery";
import { useTask } from "../engine/useTask";
import { useText } from "../i18n/text";
import { Inspector } from "../inspector/Inspector";
import { Traffic } from "../inspector/Traffic";
import { SignedIn } from "../oauth/SignInState";
import { ProblemNote } from "../problems/ProblemNote";
import { runWithToast } from "../problems/report";
import { navigate, NEW_CHAT, type ServerTab } from "../shell/route";
import { TrustTab } from "../trust/TrustTab";
import { isTouched, setEntryEdits, UNTOUCHED, useEntryEdits } from "./edits";
import { ServerLog } from "./ServerLog";
import { ServerSettings } from "./ServerSettings";
import { ServerBadges, ServerNotes, ServerStatus, ServerSwitch } from "./ServerState";
import { ServerTools } from "./ServerTools";
import { TestOutcome } from "./TestOutcome";
import { WaitingChanges } from "./WaitingChanges";

const back = (): void => navigate({ screen: "servers" });

export function ServerScreen({ name, tab }: { name: string; tab: ServerTab }): ReactNode {
  const t = useText();
  const list = useQuery(mcp.list, [], "servers_changed");
  return (
    <Page
      title={name}
      before={<IconButton icon={ArrowLeft} label={t.mcp.allServers} onClick={back} />}
    >
      <Await query={list}>
        {({ servers, waiting_for_reload }) => {
          const server = servers.find((candidate) => candidate.name === name);
          if (server) return <Server server={server} tab={tab} waiting={waiting_for_reload} />;
          return (
            <div className="late">
              <ProblemNote problem={{ code: "server_unknown", name }} tone="info">
                <Button small onClick={back}>
                  {t.mcp.allServers}
                </Button>
              </ProblemNote>
            </div>
          );
        }}
      </Await>
    </Page>
  );
}

interface Props {
  server: ServerView;
  tab: ServerTab;
  waiting: string[];
}

function Server({ server, tab, waiting }: Props): ReactNode {
  const t = useText();
  const { name, in_config } = server;
  const test = useTask<ServerCheck[]>(mcp.cancelTest);
  const [removing, setRemoving] = useState(false);
  const startTest = (): void => test.run(() => mcp.test(name).then((check) => check && [check]));
  const [inspected, setInspected] = useState<string | null>(null);
  const show = (next: ServerTab): void => navigate({ screen: "server", name, tab: next });
  const inspect = (tool: string): void => {
    setInspected(tool);
    show("inspector");
  };
  const remove = async (): Promise<void> => {
    await mcp.remove(name);
    setEdits(name, undefined);
    setEntryEdits(name, UNTOUCHED);
    back();
  };
  const unsaved = <span className="unsaved" role="img" aria-label={t.budgets.unsaved} />;
  const allTabs: Tab<ServerTab>[] = [
    {
      id: "tools",
      label: t.mcp.tools,
      content: <ServerTools server={server} onInspect={inspect} />,
    },
    { id: "trust", label: t.trust.tab, content: <TrustTab server={server} /> },
    {
      id: "budget",
      label: t.budgets.tab,
      mark: useEdits(name) && unsaved,
      content: <BudgetTab server={server} />,
    },
    { id: "resources", label: t.resources.title, content: <ServerResources name={name} /> },
    {
      id: "inspector",
      label: t.inspector.title,
      keepMounted: true,
      content: <Inspector server={server} chosen={inspected} onChoose={setInspected} />,
    },
    { id: "traffic", label: t.inspector.traffic, content: <Traffic name={name} /> },
    { id: "logs", label: t.mcp.logs, content: <ServerLog name={name} /> },
    {
      id: "settings",
      label: t.shell.settings,
      mark: isTouched(useEntryEdits(name)) && unsaved,
      keepMounted: true,
      content: <ServerSettings name={name} />,
    },
  ];
  const tabs = allTabs.filter(({ id }) => id !== "resources" || id === tab || server.has_resources);

  return (
    <div className="stack">
      <div className="server-summary">
        <div className="row">
          <ServerStatus server={server} />
          <ServerBadges server={server} />
          <span className="grow" />
          {in_config && (
            <>
              <Button icon={FlaskConical} disabled={test.state === "running"} onClick={startTest}>
                {t.mcp.test}
              </Button>
              <Button
                icon={RotateCw}
                disabled={!server.enabled}
                onClick={() => runWithToast(mcp.restart(name))}
              >
                {t.mcp.restart}
              </Button>
              <IconButton
                look="plain"
                icon={Trash2}
                label={t.common.remove}
                onClick={() => setRemoving(true)}
              />
            </>
          )}
          <ServerSwitch server={server} />
        </div>
        <p className="hint mono path">{server.target}</p>
      </div>
      {waiting.includes(name) && (
        <WaitingChanges names={waiting} onReload={() => runWithToast(mcp.reload())} />
      )}
      <ServerNotes server={server} />
      {server.sign_in.state === "done" && <SignedIn name={name} place={server.sign_in.kept_in} />}
      <TestOutcome test={test} onRetry={startTest} />
      <Tabs label={name} current={tab} onChange={show} tabs={tabs} />
      {removing && (
        <Confirm
          title={t.common.removeTitle(name)}
          body={t.mcp.removeBody}
          onConfirm={remove}
          onClose={() => setRemoving(false)}
        />
      )}
    </div>
  );
}

function ServerResources({ name }: { name: string }): ReactNode {
  const t = useText();
  const attach = async (uri: string): Promise<void> => {
    const { options } = await chat.blank();
    await attachments.addResource(null, name, uri, options.folder);
    navigate(NEW_CHAT);
  };
  return (
    <div className="stack">
      <Resources server={name} folder={null} onAttach={attach} />
      <p className="hint">{t.resources.toNewChat}</p>
    </div>
  );
}
