import type { ReactNode } from "react";

import { Bar } from "../budgets/Gauge";
import { Button } from "../components/Button";
import { Dialog } from "../components/Dialog";
import { Note } from "../components/Note";
import { Working } from "../components/Spinner";
import { WithCode } from "../components/WithCode";
import { automations, updates } from "../engine/commands";
import type { UpdateOffer } from "../engine/protocol";
import { useQuery } from "../engine/useQuery";
import { useText } from "../i18n/text";
import { ProblemNote } from "../problems/ProblemNote";
import { runWithToast } from "../problems/report";
import { useSettings } from "../settings/context";
import { checkNow, close, download, install, needsRestart } from "./actions";
import { type Step, useUpdate } from "./state";

const onWindows = navigator.userAgent.includes("Windows");

export function UpdateDialog(): ReactNode {
  const t = useText();
  const { version } = useSettings();
  const { offer, step } = useUpdate();
  const titles: Partial<Record<Step["name"], string>> = {
    newest: t.updates.newest,
    failed: offer ? t.updates.failed : t.updates.checkFailed,
  };
  const title = titles[step.name] ?? (offer ? t.updates.offer(offer.version) : t.updates.check);
  return (
    <Dialog title={title} onClose={close}>
      <div className="stack">
        {step.name === "checking" && <Working label={t.updates.checking} />}
        {step.name === "newest" && <p className="muted">{t.updates.newestBody(version)}</p>}
        {step.name === "failed" ? (
          <ProblemNote problem={step.failure} />
        ) : (
          offer && <Offer offer={offer} step={step} />
        )}
        {needsRestart(step) && (
          <p className="muted">
            <WithCode text={t.updates.stopped} />
          </p>
        )}
        {step.name !== "installing" && <Actions offer={offer} step={step} />}
      </div>
    </Dialog>
  );
}

function Offer({ offer, step }: { offer: UpdateOffer; step: Step }): ReactNode {
  const t = useText();
  const { version } = useSettings();
  const gateway = useQuery(automations.get, [0], "automations_changed").value?.gateway;
  return (
    <>
      <p className="muted">{t.updates.offerBody(version)}</p>
      {offer.notes && (
        <section className="as-typed update-notes" aria-label={t.updates.notes} tabIndex={0}>
          {offer.notes}
        </section>
      )}
      {gateway?.pid && (
        <Note tone="info" title={onWindows ? t.updates.gatewayStops : t.updates.gatewayStays} />
      )}
      {step.name === "interrupting" && (
        <Note tone="warning" title={t.updates.working} hint={t.shell.quitBody} />
      )}
      {step.name === "downloading" && (
        <div role="progressbar" aria-label={t.updates.downloading} aria-valuenow={step.percent}>
          <div className="gauge-words muted">
            <span>{t.updates.downloading}</span>
            <span className="numeric">{step.percent}%</span>
          </div>
          <Bar percent={step.percent} />
        </div>
      )}
      {step.name === "installing" && <Working label={t.updates.installing} />}
    </>
  );
}

type Action = [label: string, run: () => void, look?: "primary" | "danger"];

function Actions({ offer, step }: { offer: UpdateOffer | null; step: Step }): ReactNode {
  const t = useText();
  const later: Action = [t.updates.later, close];
  const actions = (): Action[] => {
    if (needsRestart(step)) return [[t.updates.restart, close, "primary"]];
    if (step.name === "failed")
      return [
        [t.common.close, close],
        [t.common.retry, checkNow, "primary"],
      ];
    if (!offer) return [[t.common.close, close]];
    switch (step.name) {
      case "downloading":
        return [
          [t.updates.hide, close],
          [t.common.cancel, () => runWithToast(updates.cancel())],
        ];
      case "downloaded":
        return [later, [t.updates.install, () => install(false), "primary"]];
      case "interrupting":
        return [later, [t.updates.stopAndInstall, () => install(true), "danger"]];
      default:
        return [later, [t.updates.install, () => download(offer.version), "primary"]];
    }
  };
  // A button that has changed its meaning is a new one, so that a second Enter does not press it.
  return (
    <div className="actions">
      {actions().map(([label, run, look]) => (
        <Button key={label} look={look} onClick={run}>
          {label}
        </Button>
      ))}
    </div>
  );
}
