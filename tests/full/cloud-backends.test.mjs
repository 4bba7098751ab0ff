import { describe, test } from "node:test";

import { checkContract } from "../support/backends/contract.mjs";
import { startDaytona } from "../support/backends/daytona.mjs";
import { fakeModal } from "../support/backends/modal.mjs";

// Side by side, since they mostly wait.
describe("the contract", { concurrency: true }, () => {
  const inTurn = { concurrency: 1 };
  test("modal", inTurn, (t) => checkContract(t, fakeModal));
  test("daytona", inTurn, (t) => checkContract(t, startDaytona));
});
