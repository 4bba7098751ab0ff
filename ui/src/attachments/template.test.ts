import fc from "fast-check";
import { expect, test } from "vitest";

import { expandTemplate, templateFields } from "./template";

const VALUES = { id: "a b/ç", path: "x/y z%20", page: "2", none: "" };

test.each([
  ["notes://{id}", "notes://a%20b%2F%C3%A7"],
  ["file:///{+path}", "file:///x/y%20z%20"],
  ["repo://r{/id*}", "repo://r/a%20b/%C3%A7"],
  ["file://文書/{id*}", "file://文書/a%20b/%C3%A7"],
  ["db://rows{?none,page,id:1}{&unset}", "db://rows?page=2&id=a"],
  ["db://rows{?none}{#page}", "db://rows#2"],
  ["db://{constructor}{", "db://{"],
])("%s becomes %s", (template, uri) => {
  expect(expandTemplate(template, VALUES)).toBe(uri);
});

test("a variable is asked for once, and a query may stay empty", () => {
  const fields = templateFields("db://{table}/{+rest}{?table,page}");
  expect(fields.map(({ name, required }) => [name, required])).toEqual([
    ["table", true],
    ["rest", true],
    ["page", false],
  ]);
});

test("a value stays inside its own parameter", () => {
  fc.assert(
    fc.property(fc.string({ unit: "grapheme", minLength: 1 }), (value) => {
      const { searchParams } = new URL(expandTemplate("db://rows{?value}", { value }));
      expect([...searchParams]).toEqual([["value", value]]);
    }),
  );
});
