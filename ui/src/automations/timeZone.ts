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
