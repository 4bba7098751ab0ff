/** The schedules that have a name, and a button in a job's form. */
export const USUAL = {
  mornings: "0 9 * * *",
  weekdays: "0 9 * * 1-5",
  mondays: "0 9 * * 1",
  hourly: "every 1h",
  soon: "30m",
} as const;

type Usual = keyof typeof USUAL;

export const usualName = (schedule: string): Usual | undefined =>
  (Object.keys(USUAL) as Usual[]).find((name) => USUAL[name] === schedule);
