import assert from "node:assert/strict";
import { mkdirSync } from "node:fs";
import { describe, test } from "node:test";

import { checkContract } from "../support/backends/contract.mjs";
import { isEmpty } from "../support/backends/sandbox.mjs";
import { startSshd } from "../support/backends/sshd.mjs";

function local(home) {
  mkdirSync(home.path("tmp"));
  const isClean = () => isEmpty(home.path("tmp"));
  return { env: { TMPDIR: home.path("tmp") }, folder: home.root, isClean };
}

// Side by side, since they mostly wait.
describe("the contract", { concurrency: true }, () => {
  const inTurn = { concurrency: 1 };
  test("local", inTurn, (t) => checkContract(t, local));

  test("ssh, over one connection", inTurn, async (t) => {
    const servers = [];
    await checkContract(t, async (home) => servers[servers.push(await startSshd(home)) - 1]);
    assert.deepEqual(
      servers.map((server) => server.connections()),
      [1, 1, 1],
    );
  });
});
