import { ExternalLink, RotateCw } from "lucide-react";
import { type ReactNode, useState } from "react";

import { Button } from "../components/Button";
import { CopyButton } from "../components/CopyButton";
import { Input } from "../components/Field";
import { isComposing } from "../components/ime";
import { Note, type Tone } from "../components/Note";
import { WithCode } from "../components/WithCode";
import { app, mcp, settings } from "../engine/commands";
import type { Failure } from "../engine/failure";
import { useText } from "../i18n/text";
import { authCommand, word } from "../i18n/wording";
import { startSignIn } from "../oauth/signIn";
import { go, NEW_CHAT, useRoute } from "../shell/route";
import { startReview } from "../trust/reviewing";
import { attempt } from "./report";

interface Props {
  problem: Failure;
  tone?: Tone;
  /** The cause lies in config.yaml, so opening the file is a way out. */
  inConfig?: boolean;
  /** The form that can mend it is on the screen, so no button leads away. */
  inForm?: boolean;
  onRetry?: () => void;
  onDismiss?: () => void;
  /** Buttons that only the place of the problem can offer. */
  children?: ReactNode;
}

/** What happened, the way out, and the button for it. */
export function ProblemNote(props: Props): ReactNode {
  const { problem, tone = "error", inConfig, inForm, onRetry, onDismiss, children } = props;
  const t = useText();
  const [what, next] = word(t.problems, problem);
  const detail = detailOf(problem);
  const asksForValue = problem.code === "variable_unset";
  const actions = (
    <>
      {!inForm && <Way problem={problem} inConfig={inConfig} />}
      {problem.code === "program_missing" && problem.comes_with && <Get {...problem.comes_with} />}
      {problem.code === "provider_sign_in_needed" && (
        <CopyButton text={authCommand(problem.provider, problem.scopes)} />
      )}
      {children}
      {onRetry && !asksForValue && (
        <Button small icon={RotateCw} onClick={onRetry}>
          {t.common.retry}
        </Button>
      )}
    </>
  );
  return (
    <Note tone={tone} title={<WithCode text={what} />} actions={actions} onDismiss={onDismiss}>
      {detail && <pre className="note-detail">{detail}</pre>}
      {next && (
        <p className="muted">
          <WithCode text={next} />
        </p>
      )}
      {asksForValue && <SecretField key={problem.name} name={problem.name} onSaved={onRetry} />}
    </Note>
  );
}

/** Somebody else's words about it. */
export function detailOf(problem: Failure): string {
  if ("detail" in problem) return problem.detail ?? "";
  if ("stderr" in problem) return problem.stderr;
  return "output" in problem ? problem.output : "";
}

function Way({ problem, inConfig }: Pick<Props, "problem" | "inConfig">): ReactNode {
  const t = useText();
  const route = useRoute();
  const button = (label: string, onClick: () => void): ReactNode => (
    <Button small onClick={onClick}>
      {label}
    </Button>
  );
  const openFile = button(t.common.openFile, () => attempt(app.openConfig()));
  switch (problem.code) {
    case "no_model":
    case "provider_unknown":
    case "api_key_missing":
    case "api_key_refused":
    case "model_unknown":
    case "out_of_credit":
      if (route.screen === "settings") return null;
      return button(t.common.openSettings, () => go({ screen: "settings" }));
    case "model_limit_reached":
    case "model_unpriced":
      if (route.screen === "budgets") return null;
      return button(t.budgets.open, () => go({ screen: "budgets" }));
    case "context_exceeded":
    case "chat_unknown":
      return button(t.shell.newChat, () => go(NEW_CHAT));
    case "sign_in_needed":
      return (
        <Button small look="primary" onClick={() => startSignIn(problem.name)}>
          {t.signIn.authorize}
        </Button>
      );
    case "tools_withheld":
      return (
        <Button small look="primary" onClick={() => startReview(problem.server)}>
          {t.trust.review}
        </Button>
      );
    case "sandbox_hides_path":
      return button(t.access.allowFolder, () =>
        attempt(mcp.addSandboxFolder(problem.server, problem.path)),
      );
    case "tls_unchecked":
    case "certificate_invalid":
    case "redirect_port_taken":
    case "edit_unsafe":
    case "misspelled_key":
    case "ignored_key":
    case "restriction_ignored":
    case "restriction_misspelled":
    case "deny_rules_unreadable":
    case "unknown_key":
    case "tool_not_offered":
    case "limit_without_prices":
      return openFile;
    case "catalog_unknown":
      if (route.screen === "servers") return null;
      return button(t.shell.tools, () => go({ screen: "servers" }));
    case "file_syntax":
      return problem.path.endsWith(".env") ? null : openFile;
    default:
      return inConfig && openFile;
  }
}

function Get({ product, url }: { product: string; url: string }): ReactNode {
  const t = useText();
  return (
    <Button small icon={ExternalLink} title={url} onClick={() => attempt(app.openLink(url))}>
      {t.common.get(product)}
    </Button>
  );
}

// Not a form, since a note may stand inside one.
function SecretField({ name, onSaved }: { name: string; onSaved?: () => void }): ReactNode {
  const t = useText();
  const [value, setValue] = useState("");
  const save = async (): Promise<void> => {
    await settings.setSecret(name, value);
    setValue("");
    onSaved?.();
  };
  return (
    <div className="row note-field">
      <Input
        type="password"
        aria-label={t.common.valueFor(name)}
        placeholder={t.common.valueFor(name)}
        value={value}
        onChange={(event) => setValue(event.target.value)}
        onKeyDown={(event) => {
          if (event.key !== "Enter" || isComposing(event.nativeEvent)) return;
          event.preventDefault();
          if (value !== "") attempt(save());
        }}
      />
      <Button disabled={value === ""} onClick={() => attempt(save())}>
        {t.common.saveValue}
      </Button>
    </div>
  );
}
