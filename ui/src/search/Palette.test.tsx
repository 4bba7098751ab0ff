import { act, fireEvent, screen, waitFor } from "@testing-library/react";
import { userEvent } from "@testing-library/user-event";
import { expect, test } from "vitest";

import type { SearchPage } from "../engine/protocol";
import { currentRoute } from "../shell/route";
import { mockEngine, renderInApp } from "../testing/page";
import { Palette } from "./Palette";
import { openPalette } from "./paletteState";

function open() {
  const waiting = new Map<string, (page: SearchPage) => void>();
  mockEngine({
    chat_list: () => [],
    chat_search: ({ query, cursor }: { query: string; cursor: string | null }) =>
      new Promise((answer) => waiting.set(cursor ?? query, answer)),
  });
  openPalette();
  renderInApp(<Palette />);
  const asked = (key: string) => waitFor(() => expect(waiting.has(key)).toBe(true));
  let message = 0;
  const answer = async (key: string, next: string | null = null) => {
    await asked(key);
    const snippet = [{ text: `<b>${key}`, is_match: true }];
    const hit = { session: key, title: "", message: ++message, created_at: 0, snippet };
    await act(() =>
      Promise.resolve(waiting.get(key)?.({ hits: [{ ...hit, role: "user" }], next })),
    );
  };
  const marked = () => [...document.querySelectorAll("mark")].map((mark) => mark.textContent);
  return { box: screen.getByRole("combobox"), waiting, asked, answer, marked };
}

test("a late answer never replaces a newer one, and older results join the list", async () => {
  const { box, asked, answer, marked } = open();
  await userEvent.type(box, "do");
  await asked("do");
  await userEvent.type(box, "g");
  await answer("dog", "page 2");
  await answer("do");
  expect(marked()).toEqual(["<b>dog"]);
  await userEvent.keyboard("{ArrowDown}{Enter}");
  await answer("page 2");
  expect(marked()).toEqual(["<b>dog", "<b>page 2"]);
  expect(screen.getByRole("option", { selected: true }).textContent).toContain("page 2");
});

test("an input method's letters and its Enter do nothing; an early Enter waits", async () => {
  const { box, waiting, answer } = open();
  await userEvent.type(box, "a");
  fireEvent.compositionStart(box);
  fireEvent.change(box, { target: { value: "abushu" } });
  await answer("a");
  fireEvent.change(box, { target: { value: "a部署" } });
  fireEvent.keyDown(box, { key: "Enter", keyCode: 229 });
  fireEvent.compositionEnd(box);
  await userEvent.keyboard("{Enter}");
  await answer("a部署");
  expect([...waiting.keys()]).toEqual(["a", "a部署"]);
  expect(currentRoute()).toEqual({ screen: "chat", session: "a部署" });
});
