import { afterEach, beforeEach, expect, test, vi } from "vitest";

import { createPacer, type Pacer } from "./pacing";

const draw = vi.fn();
let pacer: Pacer;

beforeEach(() => {
  vi.useFakeTimers();
  draw.mockClear();
  pacer = createPacer(draw);
});

afterEach(() => {
  pacer.stop();
  vi.useRealTimers();
});

const type = (): boolean => window.dispatchEvent(new Event("input"));

test("a burst of text is drawn once", () => {
  for (let piece = 0; piece < 100; piece += 1) pacer.request();
  vi.runAllTimers();
  expect(draw).toHaveBeenCalledOnce();
});

test("text keeps coming during typing that never pauses, ten times a second", () => {
  for (let key = 0; key < 100; key += 1) {
    type();
    pacer.request();
    vi.advanceTimersByTime(100);
  }
  expect(draw).toHaveBeenCalledTimes(100);
});

test("text that comes after the last key is drawn, and no timer is left", () => {
  type();
  vi.advanceTimersByTime(100);
  pacer.request();
  vi.runAllTimers();
  expect(draw).toHaveBeenCalledOnce();
  expect(document.documentElement.hasAttribute("data-typing")).toBe(false);
});
