import { Box, ShieldCheck, ShieldQuestionMark } from "lucide-react";
import type { ReactNode } from "react";

import { Button } from "../components/Button";
import { Setting } from "../components/Field";
import { Empty } from "../components/Page";
import { mcp } from "../engine/commands";
import type { ServerView } from "../engine/protocol";
import { useText } from "../i18n/text";
import { runWithToast } from "../problems/report";
import { navigate } from "../shell/route";
import { isOffered } from "./offered";
import { Summary } from "./Summary";

export function TrustTab({ server }: { server: ServerView }): ReactNode {
  const t = useText();
  const { name, tools, trust_summary: summary, in_config } = server;
  if (!summary) return <Empty icon={ShieldQuestionMark} title={t.trust.unknown} />;
  const count = tools.length > 0 ? t.trust.count(tools.filter(isOffered).length, tools.length) : "";
  return (
    <div className="stack">
      <div className="card padded">
        <Summary summary={summary} count={count} />
      </div>
      {in_config && (
        <div className="card">
          <Setting label={t.trust.preset} hint={t.trust.presetHint}>
            <Button
              icon={ShieldCheck}
              disabled={summary.is_cautious}
              onClick={() => runWithToast(mcp.addCaution(name, "cautious"))}
            >
              {summary.is_cautious ? t.trust.applied : t.trust.apply}
            </Button>
          </Setting>
          {summary.reach.kind === "local" && (
            <Setting label={t.trust.sandbox} hint={t.trust.sandboxHint}>
              <Button
                icon={Box}
                onClick={() => navigate({ screen: "server", name, tab: "settings" })}
              >
                {t.trust.editSandbox}
              </Button>
            </Setting>
          )}
        </div>
      )}
    </div>
  );
}
