import { render, screen } from "@testing-library/react";
import { expect, test, vi } from "vitest";

import { loadStartState } from "../engine/startState";
import { mockEngine } from "../testing/page";
import { App } from "./App";

test("an engine that could not start says why, in the system's language", async () => {
  vi.spyOn(navigator, "languages", "get").mockReturnValue(["fr-FR", "ja-JP"]);
  mockEngine({
    app_subscribe: vi.fn().mockRejectedValue({ code: "profile_unknown", name: "work" }),
  });
  render(<App start={await loadStartState()} />);
  expect((await screen.findByRole("alert")).textContent).toContain(
    "「work」というプロファイルはありません",
  );
});
