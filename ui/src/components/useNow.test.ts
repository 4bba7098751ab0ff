import { act, renderHook } from "@testing-library/react";
import { afterEach, expect, test, vi } from "vitest";

import { nextMidnight } from "../sessions/days";
import { useNowUntil } from "./useNow";

afterEach(() => vi.useRealTimers());

test("the day changes at midnight, and after a night asleep, with no timer in between", () => {
  vi.useFakeTimers({ now: new Date(2026, 0, 1, 9) });
  const { result } = renderHook(() => useNowUntil(nextMidnight));
  act(() => {
    vi.advanceTimersToNextTimer();
  });
  expect(new Date(result.current)).toEqual(new Date(2026, 0, 2));

  vi.setSystemTime(new Date(2026, 0, 3, 8));
  act(() => {
    window.dispatchEvent(new Event("focus"));
  });
  expect(new Date(result.current)).toEqual(new Date(2026, 0, 3, 8));
});
