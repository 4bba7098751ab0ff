import fc from "fast-check";
import { expect, test } from "vitest";

import type { ChatEvent, ChatView, SavedMessage } from "../engine/protocol";
import { applyEvent, mergePages } from "./view";

const said = (id: number): SavedMessage => ({
  id,
  created_at: 0,
  message: { role: "user", blocks: [] },
});
const page = (ids: number[], has_earlier: boolean) => ({ messages: ids.map(said), has_earlier });

const RUNNING = applyEvent({ page: page([], false), turn: null, seq: 0 } as ChatView, 1, {
  kind: "phase",
  phase: { kind: "replying" },
});

test("streamed text comes out once, wherever the snapshot falls among the events", () => {
  fc.assert(
    fc.property(fc.array(fc.string()), fc.nat(12), (pieces, covered) => {
      const events = pieces.map((text): ChatEvent => ({ kind: "text", text }));
      const play = (from: ChatView, some: ChatEvent[]) =>
        some.reduce((view, event, index) => applyEvent(view, index + 2, event), from);
      const snapshot = play(RUNNING, events.slice(0, covered));
      expect(play(snapshot, events).turn?.text).toBe(pieces.join(""));
    }),
  );
});

test("a reopened chat keeps its earlier pages, unless that would leave a gap", () => {
  expect(mergePages(page([1, 2, 3], false), page([3, 4], true))).toEqual(page([1, 2, 3, 4], false));
  expect(mergePages(page([1, 2], false), page([5, 6], true))).toEqual(page([5, 6], true));
});

test("after an undo the screen begins where it began, and lacks what was taken back", () => {
  expect(mergePages(page([3, 4, 5], true), page([1, 2, 3], false))).toEqual(page([3], true));
  expect(mergePages(page([1, 2, 3, 4], false), page([2, 3], true))).toEqual(page([1, 2, 3], false));
  expect(mergePages(page([1, 2, 3], false), page([3, 4], false))).toEqual(page([3, 4], false));
  expect(mergePages(page([3, 4], true), page([1, 2], false))).toEqual(page([1, 2], false));
});
