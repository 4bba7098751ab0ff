import {
  Ban,
  Check,
  ChevronRight,
  CircleQuestionMark,
  CircleStop,
  Clock,
  CornerDownRight,
  MessageCircleQuestionMark,
  ShieldQuestionMark,
  Sparkles,
  X,
} from "lucide-react";
import { Collapsible } from "radix-ui";
import { Fragment, memo, type ReactNode, use } from "react";

import { formatAmount } from "../budgets/amounts";
import { CallData } from "../calls/CallData";
import { KeyArgument, titleOf } from "../calls/CallName";
import { reasonIn } from "../calls/json";
import { codeIn, isScript, withoutTally } from "../calls/scriptCalls";
import { revealHidden } from "../components/invisible";
import { lazyComponent } from "../components/lazyModule";
import { Spinner } from "../components/Spinner";
import { useUnfolded } from "../components/useUnfolded";
import type {
  Ask,
  CallLabel,
  CallView,
  Progress,
  RunningCall,
  SamplingRecord,
  ToolOutcome,
  ToolResult,
} from "../engine/protocol";
import { formatCount, formatDuration } from "../i18n/format";
import { useText } from "../i18n/text";
import { ServerIcon } from "../mcp/ServerIcon";
import { MediaView } from "../media/MediaView";
import { BuiltInName } from "../tools/BuiltInName";
import { ToolCallView } from "../tools/CallViews";
import { WebResults } from "../tools/WebResults";
import { ChatActionsContext } from "./MessageActions";
import { Payload } from "./Payload";
import { Elapsed } from "./Timers";

const AppView = lazyComponent(async () => (await import("../apps/AppView")).AppView);

type CallState = ToolOutcome | "queued" | "asking" | "filling" | "running";

const ICONS = {
  queued: Clock,
  asking: ShieldQuestionMark,
  filling: MessageCircleQuestionMark,
  running: Spinner,
  done: Check,
  failed: X,
  denied: Ban,
  stopped: CircleStop,
  unknown: CircleQuestionMark,
} satisfies Record<CallState, unknown>;

/** `asks` holds the call's own questions, and is missing while no turn runs. */
export function stateOf(result?: ToolResult, running?: RunningCall, asks?: Ask[]): CallState {
  if (result) return result.outcome;
  if (!asks) return "unknown";
  if (asks[0]) return asks[0].question.kind === "approval" ? "asking" : "filling";
  return running ? "running" : "queued";
}

interface Props {
  server?: string;
  name: string;
  arguments?: string;
  label?: CallLabel;
  state: CallState;
  result?: ToolResult;
  running?: RunningCall;
  /** It starts unfolded. */
  open?: boolean;
  /** Its view shows only while it is unfolded. */
  quiet?: boolean;
  /** It is the target of a jump from search or history. */
  marked?: boolean;
  /** The calls that it has made, if it is a script. */
  innerCount?: number;
  innerRows?: ReactNode;
}

export const ToolRow = memo(function ToolRow(props: Props): ReactNode {
  const { state, result, running } = props;
  const t = useText();
  const [open, setOpen] = useUnfolded(props.open ?? false, props.marked ?? false);
  const Icon = ICONS[state];
  const took = result?.duration_ms ?? null;
  const samples = (result ?? running)?.samples ?? [];
  const view = (result ?? running)?.view;
  const isSearch = props.server === "" && props.name === "web_search";
  const remark = remarkOn(props);
  const code = isScript(props.server, props.name) ? codeIn(props.arguments ?? "") : undefined;
  return (
    <Collapsible.Root
      className="tool-row"
      data-marked={props.marked || undefined}
      open={open}
      onOpenChange={setOpen}
    >
      <Collapsible.Trigger className="row">
        <ChevronRight className="chevron" />
        <ToolName {...props} /> <span className="call-source truncate">{props.server}</span>{" "}
        {result?.charge && (
          <span className="badge numeric">
            {formatAmount(result.charge.amount, result.charge.unit)}
          </span>
        )}{" "}
        <span className={`row call-state ${state}`}>
          <Icon />
          <span className={state === "done" ? "unseen-label" : undefined}>
            {t.chat.callStates[state]}
          </span>
        </span>{" "}
        <span className="call-time numeric fixed">
          {open && took !== null && formatDuration(t, took)}
          {running && <Elapsed since={running.started_at} />}
        </span>
      </Collapsible.Trigger>
      {running?.progress && <ProgressLine progress={running.progress} />}
      <SampleLine samples={samples} live={running !== undefined} />
      {open && code !== undefined && (
        <Payload label={t.calls.code} text={code} language="javascript" />
      )}
      {props.innerRows && (
        <div className="script-calls" role="group" aria-label={t.calls.ofScript}>
          {props.innerRows}
        </div>
      )}
      {remark && !open && (
        <p className="row call-line">
          <CornerDownRight />
          <span className="truncate" title={remark}>
            {remark}
          </span>
        </p>
      )}
      {view && (open || !props.quiet) && <ToolCallView view={view} />}
      {isSearch && result && <WebResults result={result.text} />}
      <Collapsible.Content>
        {props.arguments !== undefined && code === undefined && (
          <CallData label={t.calls.argumentsOf(revealHidden(props.name))} text={props.arguments} />
        )}
        {samples.map(({ prompt, reply }, index) => (
          <Fragment key={index}>
            <Payload label={t.sampling.prompt} text={prompt} />
            {reply && <Payload label={t.sampling.reply} text={reply} />}
          </Fragment>
        ))}
        {result && (
          <CallData
            isResult
            label={t.chat.result}
            text={props.innerRows ? withoutTally(result.text) : result.text}
          />
        )}
      </Collapsible.Content>
      {view?.kind === "app" && <CallApp {...props} view={view} />}
      {result && result.media.length > 0 && (
        <div className="call-media">
          {result.media.map((item, index) => (
            <MediaView key={index} item={item} />
          ))}
        </div>
      )}
    </Collapsible.Root>
  );
});

/** The inspector has no chat for an app's calls, so it shows the text alone. */
function CallApp(props: Props & { view: Extract<CallView, { kind: "app" }> }): ReactNode {
  const { server, arguments: input = "", view } = props;
  const session = use(ChatActionsContext)?.session;
  if (!session || !server || !view.page) return null;
  return <AppView {...{ session, server, input }} page={view.page} result={view.result} />;
}

/** Built-in tools have the empty string as their server. */
function ToolName(props: Props): ReactNode {
  const { server, name, arguments: json = "", label, result, innerCount } = props;
  if (server === "")
    return <BuiltInName name={name} arguments={json} view={result?.view} calls={innerCount} />;
  if (server === undefined) return <span className="mono truncate">{name}</span>;
  return (
    <>
      <ServerIcon name={server} />
      <span className="call-title truncate">{titleOf(name, label)}</span>{" "}
      <KeyArgument arguments={json} label={label} />
    </>
  );
}

/** The user's answer to `clarify`, or why a call failed if its view does not say so. */
function remarkOn({ server, name, result }: Props): string | undefined {
  if (!result) return undefined;
  const { outcome, view } = result;
  if (server !== "") return outcome === "failed" ? revealHidden(reasonIn(result.text)) : undefined;
  if (outcome === "failed") {
    const lines = result.text.trim().split("\n");
    // For a command that was killed, the reason follows its output.
    if (view?.kind === "terminal" && view.exit_code === null) return lines.at(-1);
    return view ? undefined : lines[0];
  }
  return name === "clarify" ? /^The user answered: (.*)/s.exec(result.text)?.[1] : undefined;
}

function ProgressLine({ progress: { done, total, message } }: { progress: Progress }): ReactNode {
  const t = useText();
  const percent = total ? Math.max(0, Math.min(100, Math.round((done / total) * 100))) : undefined;
  return (
    <div
      className="row call-line"
      role="progressbar"
      aria-label={t.chat.progress}
      aria-valuenow={percent}
    >
      {percent !== undefined && (
        <span className="bar">
          <span style={{ width: `${percent}%` }} />
        </span>
      )}
      {(percent !== undefined || done > 0) && (
        <span className="numeric fixed">
          {percent === undefined ? formatCount(t, done) : `${percent}%`}
        </span>
      )}
      <span className="truncate">{message}</span>
    </div>
  );
}

/** Shows that a server has used the model, even while the row is folded. */
function SampleLine({ samples, live }: { samples: SamplingRecord[]; live: boolean }): ReactNode {
  const t = useText();
  const last = samples.at(-1);
  if (!last) return null;
  const tokens = samples.reduce(
    (sum, { usage }) => sum + usage.input_tokens + usage.output_tokens,
    0,
  );
  const words = live && last.reply === "" ? t.sampling.live : t.sampling.used(samples.length);
  return (
    <p className="row call-line">
      <Sparkles />
      <span className="truncate">{words}</span>
      {tokens > 0 && (
        <span className="faint numeric truncate">
          {[last.model, t.common.tokens(formatCount(t, tokens))].filter(Boolean).join(" · ")}
        </span>
      )}
    </p>
  );
}
