import type { Text } from "./text";

/** A count at a glance: 950, 12.3K. */
export function formatCount(t: Text, value: number): string {
  return value.toLocaleString(t.locale, { notation: "compact", maximumFractionDigits: 1 });
}

/** Formats a running timer, in whole seconds. */
export function formatTimer(t: Text, milliseconds: number): string {
  const seconds = Math.floor(milliseconds / 1000);
  if (seconds < 60) return t.time.seconds(seconds);
  return t.time.minutes(Math.floor(seconds / 60), seconds % 60);
}

/** Formats how long something took. */
export function formatDuration(t: Text, milliseconds: number): string {
  if (milliseconds < 1000) return t.time.milliseconds(milliseconds);
  if (milliseconds < 10_000) return t.time.seconds(Math.round(milliseconds / 100) / 10);
  return formatTimer(t, milliseconds);
}

export function formatDateTime(t: Text, at: number): string {
  return new Date(at).toLocaleString(t.locale, { dateStyle: "medium", timeStyle: "short" });
}
