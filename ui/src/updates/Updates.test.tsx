import { act, screen } from "@testing-library/react";
import type { ReactNode } from "react";
import { afterEach, beforeEach, expect, test, vi } from "vitest";

import { SettingsContext, useSettings } from "../settings/context";
import { mockEngine, renderInApp } from "../testing/page";
import { useUpdate } from "./state";
import { UpdateRow } from "./UpdateRow";
import { Updates } from "./Updates";

const HOUR = 3600 * 1000;
const pass = (milliseconds: number) => act(() => vi.advanceTimersByTimeAsync(milliseconds));

function Page({ isAutomatic }: { isAutomatic: boolean }): ReactNode {
  const view = useSettings();
  const preferences = { ...view.preferences, check_for_updates: isAutomatic };
  return (
    <SettingsContext value={{ ...view, preferences }}>
      <UpdateRow />
      <Updates />
    </SettingsContext>
  );
}

beforeEach(() => {
  vi.useFakeTimers();
  useUpdate.setState(useUpdate.getInitialState());
});
afterEach(() => void vi.useRealTimers());

test("it checks after the start and once a day, until it is switched off", async () => {
  const calls = mockEngine({ updates_are_offered: () => true, updates_check: () => null });
  const { rerender } = renderInApp(<Page isAutomatic />);
  await pass(0);
  expect(calls("updates_check")).toHaveLength(0);
  await pass(HOUR);
  expect(calls("updates_check")).toHaveLength(1);
  await pass(24 * HOUR);
  expect(calls("updates_check")).toHaveLength(2);
  rerender(<Page isAutomatic={false} />);
  await pass(72 * HOUR);
  expect(calls("updates_check")).toHaveLength(2);
});

test.each([
  { areOffered: false, isAutomatic: true },
  { areOffered: true, isAutomatic: false },
])("it never checks with %o", async ({ areOffered, isAutomatic }) => {
  const calls = mockEngine({ updates_are_offered: () => areOffered });
  renderInApp(<Page isAutomatic={isAutomatic} />);
  await pass(0);
  await pass(72 * HOUR);
  expect(calls("updates_check")).toHaveLength(0);
});

test("an automatic check that fails shows nothing, and is logged", async () => {
  const calls = mockEngine({
    updates_are_offered: () => true,
    updates_check: vi.fn().mockRejectedValue({ code: "update_unreachable" }),
  });
  renderInApp(<Page isAutomatic />);
  await pass(0);
  await pass(HOUR);
  expect(calls("app_log_failure")).toEqual([
    { action: "check for updates", code: "update_unreachable" },
  ]);
  expect(screen.queryByRole("button")).toBeNull();
});
