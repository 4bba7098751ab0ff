import { Fragment, type ReactNode } from "react";

import { Button } from "../components/Button";
import { Note } from "../components/Note";
import { Working } from "../components/Spinner";
import type { ServerCheck } from "../engine/protocol";
import type { Task } from "../engine/useTask";
import { formatDuration } from "../i18n/format";
import { useText } from "../i18n/text";
import { ProblemNote, ProblemNotes } from "../problems/ProblemNote";
import { isOffered } from "../trust/offered";

export function TestOutcome({
  test,
  onRetry,
}: {
  test: Task<ServerCheck[]>;
  onRetry: () => void;
}): ReactNode {
  const t = useText();
  switch (test.state) {
    case "idle":
      return null;
    case "running":
      return (
        <Working label={t.mcp.testing}>
          <Button small onClick={test.reset}>
            {t.mcp.cancelTest}
          </Button>
        </Working>
      );
    case "failed":
      return <ProblemNote problem={test.failure} inForm onRetry={onRetry} onDismiss={test.reset} />;
    case "done":
      return test.value.map((check) => (
        <Fragment key={check.name}>
          <Note tone="success" title={t.mcp.works(check.name)} onDismiss={test.reset}>
            <p className="muted">
              {[
                t.mcp.toolCount(check.tools.filter(isOffered).length, check.tools.length),
                check.implementation,
                `MCP ${check.protocol_version}`,
                formatDuration(t, check.duration_ms),
              ]
                .filter(Boolean)
                .join(" · ")}
            </p>
          </Note>
          <ProblemNotes problems={check.warnings} inForm />
        </Fragment>
      ));
  }
}
