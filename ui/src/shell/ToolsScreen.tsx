import type { ReactNode } from "react";

import { Page } from "../components/Page";
import { Tabs } from "../components/Tabs";
import { useText } from "../i18n/text";
import { McpTab } from "../mcp/McpTab";
import { SkillsTab } from "../skills/SkillsTab";
import { ToolsTab } from "../tools/ToolsTab";
import { navigate, useRoute } from "./route";

export function ToolsScreen(): ReactNode {
  const t = useText();
  const route = useRoute();
  return (
    <Page title={t.shell.tools}>
      <Tabs
        label={t.shell.tools}
        current={route.screen === "servers" ? (route.tab ?? "mcp") : "mcp"}
        onChange={(tab) => navigate({ screen: "servers", tab })}
        tabs={[
          { id: "skills", label: t.skills.title, content: <SkillsTab /> },
          { id: "tools", label: t.toolsets.tab, content: <ToolsTab /> },
          { id: "mcp", label: "MCP", content: <McpTab /> },
        ]}
      />
    </Page>
  );
}
