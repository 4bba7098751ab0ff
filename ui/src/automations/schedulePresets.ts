/** The schedules that have a name, and a button in a job's form. */
export const SCHEDULE_PRESETS = {
  mornings: "0 9 * * *",
  weekdays: "0 9 * * 1-5",
  mondays: "0 9 * * 1",
  hourly: "every 1h",
  soon: "30m",
} as const;

type PresetName = keyof typeof SCHEDULE_PRESETS;

export const presetName = (schedule: string): PresetName | undefined =>
  (Object.keys(SCHEDULE_PRESETS) as PresetName[]).find(
    (name) => SCHEDULE_PRESETS[name] === schedule,
  );
