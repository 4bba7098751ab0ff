import { test } from "node:test";

import { killEachKind } from "../support/kills/index.mjs";

test("200 kills in chats, compressions, installs and edits lose and leave nothing", (t) =>
  killEachKind(t, 50));
