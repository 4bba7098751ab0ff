import { expect, test } from "vitest";

import { applyEdits, toSave } from "./edits";

const row = (tool: string, price: string) => ({ tool, price, note: "" });

test("a save holds the edits, and what changed in the file while they were typed", () => {
  const inFile = {
    prices: [row("draw", "20"), row("added_outside", "3"), row("animate", "5-20")],
    unit: "coins",
    chat_limit: "100",
    daily_limit: "500",
    monthly_limit: "",
  };
  const edits = { chat_limit: " ５０ ", prices: [row("animate", ""), row("__proto__", "１.５")] };
  expect(toSave(applyEdits(inFile, edits))).toEqual({
    ...inFile,
    chat_limit: "50",
    prices: [row("draw", "20"), row("added_outside", "3"), row("__proto__", "1.5")],
  });
});
