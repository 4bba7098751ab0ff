import fc from "fast-check";
import { expect, test } from "vitest";

import { compareAmounts, formatDollars, formatExactDollars, reachedLimit } from "./amounts";

const written = (billionths: bigint) =>
  billionths
    .toString()
    .padStart(10, "0")
    .replace(/\d{9}$/, ".$&")
    .replace(/\.?0*$/, "");

test("amounts are compared exactly, where a float would call them equal", () => {
  const gap = fc.oneof(fc.bigInt(0n, 2n), fc.bigInt(0n, 10n ** 21n));
  fc.assert(
    fc.property(fc.bigInt(0n, 10n ** 21n), gap, (low, more) => {
      expect(compareAmounts(written(low + more), written(low))).toBe(more > 0n ? 1 : 0);
      expect(compareAmounts(written(low), written(low + more))).toBe(more > 0n ? -1 : 0);
    }),
  );
});

test("a passed limit is named before a reached one, and zero is no limit", () => {
  const held = (chat: string, day: string) =>
    reachedLimit({
      server: "renders",
      unit: "credits",
      used: { chat, day, month: "900" },
      limits: { chat: "100", day: "200", month: "0" },
    });
  expect([held("99.9", "0"), held("100", "100"), held("100", "200.000000001")]).toEqual([
    null,
    { span: "chat", level: "at" },
    { span: "day", level: "over" },
  ]);
});

test("a model's cost is rounded but never to nothing, and a given figure is not rounded", () => {
  expect(["0", "0.00002", "0.01234", "1234.567"].map(formatDollars)).toEqual([
    "$0.00",
    "<$0.0001",
    "$0.0123",
    "$1,234.57",
  ]);
  expect(["3", "0.3", "0.075"].map(formatExactDollars)).toEqual(["$3", "$0.30", "$0.075"]);
});
