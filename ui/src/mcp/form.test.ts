import { expect, test } from "vitest";

import { changesIn } from "./edits";
import { BLANK_DRAFT, toDraft, toFields } from "./form";

test("arguments that were not touched go back as they came", () => {
  const draft = { ...BLANK_DRAFT, command: "sh", args: ["", " a ", "b\nc"], timeout: 1.5 };
  expect(toDraft(toFields(draft))).toEqual(draft);
});

test("an edit holds the fields that were changed, and no other", () => {
  const shown = toFields({ ...BLANK_DRAFT, command: "sh", args: ["a"] });
  expect(changesIn({ ...shown, timeout: "5" }, shown)).toEqual({ timeout: "5" });
});

test("only the chosen transport's fields are sent", () => {
  const fields = {
    ...toFields(BLANK_DRAFT),
    command: "npx",
    argLines: "-y\n\n a b \n",
    url: "http://a",
  };
  expect(toDraft(fields)).toEqual({ ...BLANK_DRAFT, command: "npx", args: ["-y", "a b"] });
  expect(toDraft({ ...fields, transport: "http" })).toEqual({ ...BLANK_DRAFT, url: "http://a" });
});
