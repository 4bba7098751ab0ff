// strace kills the real program, or fails the call, as it comes to each step of a save.
import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { test } from "node:test";

import { writeCatalog } from "../support/catalog.mjs";
import { hermes, hermesInTerminal, start, succeed } from "../support/command.mjs";
import { startKeyring } from "../support/keyring.mjs";
import { writeBuiltEntry } from "../support/kills/saves.mjs";
import { startOAuthServer } from "../support/oauth-server.mjs";
import { hermesProgram } from "../support/programs.mjs";
import { scratch } from "../support/scratch.mjs";

const LINK = /http:\/\/127\.0\.0\.1:\d+\/\S*code_challenge\S*/;
const RENAMES = "rename,renameat,renameat2";
const UNLINKS = "unlink,unlinkat";

/** The file, the system calls on it, and whether the save stands once they are reached. */
const STEPS = [
  ["note", "write", false],
  [".save-journal", "write", false],
  [".save-journal", "fsync", false],
  ["record", RENAMES, false],
  [".env", RENAMES, false],
  ["config.yaml", RENAMES, false],
  [".save-journal", UNLINKS, true],
  ["note", UNLINKS, true],
];

test("a save that fails or is killed at any step leaves config, .env and token all old or all new", async (t) => {
  const keyring = await startKeyring();
  const server = await startOAuthServer();
  const home = scratch(t);
  t.after(keyring.close);
  t.after(server.close);
  Object.assign(home.env, keyring.env);
  const files = () =>
    readdirSync(home.path(".hermes"), { recursive: true })
      .filter((it) => !/^(cache|logs)/.test(it))
      .sort();
  const record = () => files().find((name) => /^sign-ins.*\.json$/.test(name));
  const saved = () => ["config.yaml", ".env", record()].map((name) => home.read(`.hermes/${name}`));

  /** Signs in afresh, types a new value and changes the checklist, so that all three change. */
  async function setUp(round, wrapper) {
    const env = [{ name: "S_SCOPE", secret: false }];
    writeCatalog(home, {
      s: {
        transport: { type: "http", url: server.url },
        auth: { type: "oauth", env, oauth: { scope: "${S_SCOPE}" } },
      },
    });
    server.expireTokens();
    const card = hermesInTerminal(
      home,
      ["mcp", "install", "s", "--set", `S_SCOPE=read round${round}`],
      {},
      wrapper,
    );
    await card.sees("[Cancel]");
    card.type("\r");
    await card.sees("Press Enter to open it");
    await fetch(LINK.exec(card.screen())[0]);
    await card.sees("] admin");
    card.type("\x1b[B \r");
    return card;
  }

  server.set({ refresh: "none" });
  await (
    await setUp(0)
  ).ended;
  const clean = files();
  let round = 0;
  let roundInForce = 0;
  for (const fault of ["signal=KILL", "error=EIO"]) {
    for (const [file, calls, stands] of STEPS) {
      const what = `${fault} at ${calls} of ${file}`;
      const before = saved();
      const path = home.path(
        `.hermes/${{ record: record(), note: record().replace("json", "unsettled") }[file] ?? file}`,
      );
      const strace = [
        "strace",
        "-f",
        "-qq",
        "-o",
        home.path("trace"),
        "-P",
        path,
        "-e",
        `trace=${calls}`,
        "-e",
        `inject=${calls}:${fault}:when=1`,
      ];
      const card = await setUp((round += 1), strace);
      if (fault === "error=EIO" && !stands) {
        await card.sees("Input/output error");
        await card.sees("[Cancel]");
        card.type("\x1b");
      }
      await card.ended;
      assert.match(home.read("trace"), /INJECTED|killed by SIGKILL/, what);
      const journal = home.path(".hermes/.save-journal");
      if (fault === "signal=KILL" && file !== "note")
        assert.equal(statSync(journal).mode & 0o777, 0o600, what);

      assert.equal((await hermes(home, ["mcp", "list"])).code, 0, what);
      assert.deepEqual(
        saved().map((text, index) => text !== before[index]),
        [stands, stands, stands],
        what,
      );
      assert.deepEqual(
        [files(), await keyring.items(), existsSync(journal)],
        [clean, 1, false],
        what,
      );
      if (stands) roundInForce = round;
      assert.ok(
        readFileSync(home.path(".hermes/.env"), "utf8").includes(`round${roundInForce}`),
        what,
      );

      // The one item in the keychain is the token of that very round.
      server.reviveTokens();
      const { stdout } = await hermes(home, ["--yolo", "mcp", "call", "s", "whoami"]);
      assert.match(stdout, new RegExp(`round${roundInForce}\\b`), what);
      if (!stands) assert.doesNotMatch(stdout, new RegExp(`round${round}\\b`), what);
    }
  }
});

test("a kill between a save and the removal of the old checkout leaves none behind", async (t) => {
  const home = scratch(t);
  const checkouts = writeBuiltEntry(home);
  const install = ["mcp", "install", "built", "--set", "BUILT_VALUE=1"];
  await succeed(home, ...install);

  for (const [args, kept] of [
    [install, 1],
    [["mcp", "remove", "built"], 0],
  ]) {
    const [old] = checkouts();
    const path = home.path(`.hermes/mcp-installs/${old}`);
    const kill = ["-fqq", "-o", "/dev/null", "-P", path, "-e", "inject=openat:signal=KILL"];
    const running = start(home, "strace", [...kill, hermesProgram, ...args]);
    running.child.stdin.end();
    await running.ended;
    assert.equal(running.child.signalCode, "SIGKILL", running.stderr);
    assert.ok(checkouts().includes(old) && !home.read(".hermes/config.yaml").includes(old));

    await succeed(home, "mcp", "list");
    assert.ok(!checkouts().includes(old));
    assert.equal(checkouts().length, kept);
  }
});
