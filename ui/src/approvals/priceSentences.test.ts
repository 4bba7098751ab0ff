import { expect, test } from "vitest";

import type { BudgetPeriod } from "../engine/protocol";
import { en } from "../i18n/en";
import { priceSentences } from "./priceSentences";

const ALL: BudgetPeriod[] = ["chat", "day", "month"];

function said(
  price: string[],
  used: string[],
  limits: string[],
  used_spans: BudgetPeriod[] = [],
  passes: BudgetPeriod[] = [],
) {
  const spans = ([chat = "0", day = "0", month = "0"]: string[]) => ({ chat, day, month });
  const [low = "", high = low, note = ""] = price;
  const meter = { server: "renders", unit: "credits", used: spans(used), limits: spans(limits) };
  return priceSentences(en, { price: { low, high, note }, meter, used_spans, passes });
}

test("the price comes first, and then a sentence for each period that the engine names", () => {
  expect(said(["1"], [], ["100", "200"])).toEqual(["Costs about 1 credit."]);
  expect(said(["0.5", "1", "each"], ["1", "7", "9"], [], ["chat"])).toEqual([
    "Costs 0.5-1 credits (each).",
    "This chat has used about 1 credit on 'renders'.",
  ]);
  expect(said(["20"], ["0", "90", "990"], ["1", "100", "1000"], ["day", "month"], ALL)).toEqual([
    "Costs about 20 credits.",
    "Today all chats have used about 90 credits (limit 100).",
    "This month all chats have used about 990 credits (limit 1000).",
    "This call would pass this chat's limit of 1 credit.",
    "This call would pass the daily limit of 100 credits.",
    "This call would pass the monthly limit of 1000 credits.",
  ]);
});
