import type { JobView } from "../engine/protocol";

export type Repeat = "once" | "interval" | "daily" | "weekdays" | "weekly" | "monthly" | "custom";

/** A schedule as its pickers hold it. Each repeat uses some of the fields, and keeps the others. */
export interface Recurrence {
  repeat: Repeat;
  hour: number;
  minute: number;
  /** Such as `2027-01-31`. */
  date: string;
  /** Sunday is 0. */
  weekday: number;
  day: number;
  minutes: number;
  text: string;
}

const twoDigits = (value: number): string => String(value).padStart(2, "0");

export function scheduleText(chosen: Recurrence): string {
  const { hour, minute } = chosen;
  switch (chosen.repeat) {
    case "once":
      return `${chosen.date} ${twoDigits(hour)}:${twoDigits(minute)}`;
    case "interval":
      return `every ${chosen.minutes}m`;
    case "daily":
      return `${minute} ${hour} * * *`;
    case "weekdays":
      return `${minute} ${hour} * * 1-5`;
    case "weekly":
      return `${minute} ${hour} * * ${chosen.weekday}`;
    case "monthly":
      return `${minute} ${hour} ${chosen.day} * *`;
    case "custom":
      return chosen.text;
  }
}

/** With no job, it is every day at nine. `date` is the one to offer for a single run. */
export function recurrenceOf(
  job: Pick<JobView, "schedule" | "schedule_text"> | undefined,
  date = "",
): Recurrence {
  const text = job?.schedule_text ?? "";
  const usual = { hour: 9, minute: 0, date, weekday: 1, day: 1, minutes: 60, text };
  if (!job) return { ...usual, repeat: "daily" };
  if (job.schedule.kind === "interval") {
    return { ...usual, repeat: "interval", minutes: job.schedule.minutes };
  }
  if (job.schedule.kind === "once") {
    const [ownDate = "", hour, minute] = text.split(/[ :]/);
    return { ...usual, repeat: "once", date: ownDate, hour: Number(hour), minute: Number(minute) };
  }
  const [, minute, hour, day, weekday] =
    /^(\d+) (\d+) (\*|\d+) \* (\*|[0-6]|1-5)$/.exec(text) ?? [];
  if (!minute || (day !== "*" && weekday !== "*")) return { ...usual, repeat: "custom" };
  const timed = { ...usual, hour: Number(hour), minute: Number(minute) };
  if (day !== "*") return { ...timed, repeat: "monthly", day: Number(day) };
  if (weekday === "*") return { ...timed, repeat: "daily" };
  if (weekday === "1-5") return { ...timed, repeat: "weekdays" };
  return { ...timed, repeat: "weekly", weekday: Number(weekday) };
}

// The parts of a schedule belong to no zone, so they are formatted as if they were in UTC.
const format = (locale: string, at: number, parts: Intl.DateTimeFormatOptions): string =>
  new Date(at).toLocaleString(locale, { ...parts, timeZone: "UTC" });

export const formatClock = (locale: string, hour: number, minute: number): string =>
  format(locale, Date.UTC(2000, 0, 1, hour, minute), { timeStyle: "short" });

export const formatHour = (locale: string, hour: number): string =>
  format(locale, Date.UTC(2000, 0, 1, hour), { hour: "numeric" });

export const formatMinute = (minute: number): string => `:${twoDigits(minute)}`;

/** The second of January 2000 was a Sunday. */
export const formatWeekday = (locale: string, weekday: number): string =>
  format(locale, Date.UTC(2000, 0, 2 + weekday), { weekday: "long" });

export const formatDate = (locale: string, date: string): string =>
  format(locale, Date.parse(date), { weekday: "short", month: "short", day: "numeric" });
