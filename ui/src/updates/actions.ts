import { Channel } from "@tauri-apps/api/core";

import { updates } from "../engine/commands";
import { logFailure, toFailure } from "../engine/failure";
import type { Progress } from "../engine/protocol";
import { runWithToast } from "../problems/report";
import { openUpdate, type Step, useUpdate } from "./state";

const { getState, setState } = useUpdate;
const go = (step: Step): void => setState({ step });
const fail = (thrown: unknown): void => go({ name: "failed", failure: toFailure(thrown) });

const isUnderWay = (): boolean =>
  !["idle", "newest", "offered", "failed"].includes(getState().step.name);

/** The engine was stopped for an installation that then failed. */
export const needsRestart = (step: Step): boolean =>
  step.name === "failed" && step.failure.code === "update_not_installed";

export function checkNow(): void {
  openUpdate();
  if (isUnderWay()) return;
  setState({ offer: null, step: { name: "checking" } });
  updates
    .check()
    .then((offer) => setState({ offer, step: { name: offer ? "offered" : "newest" } }), fail);
}

/** It opens nothing, and a failure, such as being offline, reaches only the log. */
export function checkQuietly(): void {
  const isFree = (): boolean => !isUnderWay() && !getState().isOpen;
  if (!isFree()) return;
  updates.check().then((offer) => {
    if (isFree()) setState({ offer, step: { name: offer ? "offered" : "newest" } });
  }, logFailure("check for updates"));
}

export function download(version: string): void {
  go({ name: "downloading", percent: 0 });
  const progress = new Channel<Progress>(({ done, total }) => {
    if (total && getState().step.name === "downloading")
      go({ name: "downloading", percent: Math.floor((100 * done) / total) });
  });
  updates.download(version, progress).then((isDone) => {
    if (!isDone) go({ name: "offered" });
    // Whoever has closed the dialog is at work again, and restarts when it suits them.
    else if (getState().isOpen) install(false);
    else go({ name: "downloaded" });
  }, fail);
}

export function install(stopsWork: boolean): void {
  go({ name: "installing" });
  updates.install(stopsWork).then((isInstalled) => {
    if (!isInstalled) go({ name: "interrupting" });
  }, fail);
}

export function close(): void {
  const { step } = getState();
  if (needsRestart(step)) runWithToast(updates.restart());
  else if (step.name === "interrupting") setState({ isOpen: false, step: { name: "downloaded" } });
  else if (step.name !== "installing") setState({ isOpen: false });
}
