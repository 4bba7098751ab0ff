import { createContext, use } from "react";

import { useText } from "../i18n/text";

/** The time zone of the schedules, which may differ from the system's. */
export const TimeZoneContext = createContext<string | undefined>(undefined);

export function useFormatTime(): (at: number) => string {
  const { locale } = useText();
  const timeZone = use(TimeZoneContext);
  const style = { dateStyle: "medium", timeStyle: "short" } as const;
  return (at) => {
    try {
      return new Date(at).toLocaleString(locale, { ...style, timeZone });
    } catch {
      // The web view's list of zones may be older than the system's.
      return new Date(at).toLocaleString(locale, style);
    }
  };
}

const DAY_MS = 86_400_000;

/** Today and the thirty days after it, as `2027-01-31`. */
export function comingDates(timeZone: string | undefined): string[] {
  const isKnown = timeZone !== undefined && Intl.supportedValuesOf("timeZone").includes(timeZone);
  // Swedish writes a date as ISO 8601 does.
  const today = Date.parse(new Date().toLocaleDateString("sv", isKnown ? { timeZone } : {}));
  return Array.from({ length: 31 }, (_, days) =>
    new Date(today + days * DAY_MS).toISOString().slice(0, 10),
  );
}
