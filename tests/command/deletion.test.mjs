// `hermes sessions delete`, killed at each of its writes to the disk.
import assert from "node:assert/strict";
import { cpSync, existsSync, readFileSync, rmSync } from "node:fs";
import { test } from "node:test";

import { homeWith, json, start, succeed } from "../support/command.mjs";
import { hermesProgram } from "../support/programs.mjs";

const MARK = "zqgone";

const isOnDisk = (home) =>
  [".hermes/state.db", ".hermes/state.db-wal"]
    .map(home.path)
    .some((file) => existsSync(file) && readFileSync(file).includes(MARK));

test("a killed deletion leaves the chat whole, or the next command finishes it", async (t) => {
  const calls = Array(20).fill({ name: "read_file", arguments: { path: "private.log" } });
  const { home } = await homeWith(t, ({ messages }) =>
    messages.at(-1).content === "Read" ? { calls } : { text: "Noted." },
  );
  home.write(
    "private.log",
    Array.from({ length: 400 }, (_, n) => `${n}${MARK} `.repeat(3)).join("\n"),
  );
  for (const question of ["staying", "Read"]) await succeed(home, "chat", "-q", question);
  const [{ id }] = await json(home, "sessions", "list");
  const hits = async (word) => (await json(home, "sessions", "search", word)).hits.length;
  cpSync(home.path(".hermes"), home.path("before"), { recursive: true });

  let finishedLater = 0;
  for (let syncs = 1, code; code !== 0; syncs += 1) {
    rmSync(home.path(".hermes"), { recursive: true });
    cpSync(home.path("before"), home.path(".hermes"), { recursive: true });
    const kill = [
      "-f",
      "-o",
      "/dev/null",
      "-e",
      `inject=fsync,fdatasync:signal=KILL:when=${syncs}`,
    ];
    const command = [hermesProgram, "sessions", "delete", id, "--yes"];
    ({ code } = await start(home, "strace", [...kill, ...command]).ended);
    assert.ok(syncs < 100, "it never ends by itself");
    const wasOnDisk = isOnDisk(home);

    if ((await json(home, "sessions", "list")).some((chat) => chat.id === id)) {
      assert.notEqual(code, 0);
      assert.equal(await hits(`7${MARK}`), calls.length);
    } else {
      assert.equal(isOnDisk(home), false, `after a kill at sync ${syncs}`);
      finishedLater += Number(wasOnDisk);
    }
    assert.equal(await hits("staying"), 1);
  }
  assert.ok(finishedLater >= 3, `${finishedLater} kills came half-way`);
});
