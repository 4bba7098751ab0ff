import { ScrollText } from "lucide-react";
import type { ReactNode } from "react";

import { CopyButton } from "../components/CopyButton";
import { Await, Empty } from "../components/Page";
import { useFollowEnd } from "../components/useFollowEnd";
import { mcp } from "../engine/commands";
import type { LogLine } from "../engine/protocol";
import { useQuery } from "../engine/useQuery";
import { useText } from "../i18n/text";

export function ServerLog({ name }: { name: string }): ReactNode {
  const t = useText();
  const log = useQuery(mcp.log, [name], "server_log_changed");
  const empty = <Empty icon={ScrollText} title={t.mcp.noLog} body={t.mcp.noLogBody} />;
  return (
    <Await query={log} empty={empty}>
      {(lines) => <Lines lines={lines} />}
    </Await>
  );
}

function Lines({ lines }: { lines: LogLine[] }): ReactNode {
  const t = useText();
  const { attach } = useFollowEnd();
  const time = new Intl.DateTimeFormat(t.locale, { timeStyle: "medium", hourCycle: "h23" });
  const text = lines
    .map((line) => `${time.format(line.at)} ${line.source} ${line.text}`)
    .join("\n");
  return (
    <div className="code-block">
      <div className="code-bar">
        {t.mcp.logLive}
        <CopyButton text={text} label={t.mcp.copyLog} />
      </div>
      <div className="log mono" ref={attach} role="log" aria-label={t.mcp.logs} tabIndex={0}>
        <div>
          {lines.map((line, index) => (
            <div key={index} className="log-line">
              <span className="faint">{time.format(line.at)}</span>
              <span className="faint">{line.source}</span>
              <span className="as-typed">{line.text}</span>
            </div>
          ))}
        </div>
      </div>
    </div>
  );
}
