import { expect, test } from "vitest";

import { revealHidden, splitHidden } from "./invisible";

const shown = (text: string): string =>
  splitHidden(text)
    .map((piece) => piece.text)
    .join("");

test("what could hide part of a command is spelled out, and ordinary layout is not", () => {
  const script = "if true; then\n\t\techo '部署  😀'\n\n        fi";
  expect(shown(script)).toBe(script);
  expect(shown(`ls${" ".repeat(400)}; rm x`)).toBe("ls⟨space ×400⟩; rm x");
  expect(shown(`ls${"\n".repeat(90)}rm x`)).toBe("ls⟨line break ×90⟩\nrm x");
  expect(shown("a\u202eb\r\u00a0\u{e0041}\u{e0041}")).toBe(
    "a⟨U+202E⟩b⟨U+000D⟩⟨U+00A0⟩⟨U+E0041 ×2⟩",
  );
});

test("invisible characters are written out, and those that shape a word or an emoji are not", () => {
  expect(revealHidden("a\u200Db\u2060\u00AD\u{E0041}\uFE0F\u202E\u0085")).toBe(
    "a⟨U+200D⟩b⟨U+2060⟩⟨U+00AD⟩⟨U+E0041⟩⟨U+FE0F⟩⟨U+202E⟩⟨U+0085⟩",
  );
  const shaped = "👩🏽\u200D💻 ❤\uFE0F\u200D🔥 1\uFE0F\u20E3 می\u200Cخواهم क्\u200Dष\n\t";
  expect(revealHidden(shaped)).toBe(shaped);
  expect(revealHidden("😀\uFE0F\uFE01")).toBe("😀\uFE0F⟨U+FE01⟩");
});
