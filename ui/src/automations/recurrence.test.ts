import { expect, test } from "vitest";

import { recurrenceOf, scheduleText } from "./recurrence";

test.each([
  ["30 8 * * *", "daily"],
  ["0 9 * * 1-5", "weekdays"],
  ["5 18 * * 0", "weekly"],
  ["0 0 31 * *", "monthly"],
  ["0 9 1 * 1", "custom"],
  ["0 9 * * 1,5", "custom"],
  ["*/5 * * * *", "custom"],
  ["@daily", "custom"],
])("the pickers hold %s as %s, and give it back", (expression, repeat) => {
  const chosen = recurrenceOf({
    schedule: { kind: "cron", expression },
    schedule_text: expression,
  });
  expect([chosen.repeat, scheduleText(chosen)]).toEqual([repeat, expression]);
});

test("a single run keeps its date and its time", () => {
  const chosen = recurrenceOf({
    schedule: { kind: "once", at: 0 },
    schedule_text: "2027-01-31 09:05",
  });
  expect(scheduleText(chosen)).toBe("2027-01-31 09:05");
  expect(scheduleText({ ...chosen, repeat: "daily" })).toBe("5 9 * * *");
});
