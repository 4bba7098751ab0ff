import { screen, waitFor } from "@testing-library/react";
import { userEvent } from "@testing-library/user-event";
import { expect, test } from "vitest";

import { mockEngine, renderInApp } from "../testing/page";
import { ChatRow } from "./ChatRow";

test("a deleted chat's row goes with the dialog, though the list still holds it", async () => {
  const sent = mockEngine();
  const chat = { id: "2", title: "two", activity: "idle", pinned: false } as const;
  renderInApp(<ChatRow {...chat} open={false} isTabStop onFocus={() => undefined} />);

  await userEvent.click(screen.getByRole("button", { name: "More for two" }));
  await userEvent.click(screen.getByRole("menuitem", { name: "Delete" }));
  await userEvent.click(screen.getByRole("button", { name: "Delete" }));

  await waitFor(() => expect(screen.queryByRole("alertdialog")).toBeNull());
  expect(sent("chat_delete")).toHaveLength(1);
  expect(screen.queryByRole("listitem")).toBeNull();
});
