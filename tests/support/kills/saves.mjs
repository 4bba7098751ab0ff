// Installs and edits: work that ends in config.yaml and .env, which must be all old or all new.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, watch } from "node:fs";

import { writeCatalog } from "../catalog.mjs";
import { start, startHermes, succeed } from "../command.mjs";
import { hermesProgram, scriptedServerPath } from "../programs.mjs";
import { scratch } from "../scratch.mjs";
import { gate } from "../waiting.mjs";

const FIRST_CONFIG = "# Kept through every edit.\nagent:\n  max_turns: 1000 # This too.\n";
const PAUSE_MS = 20;
const SLOWED = "fsync,rename,renameat,renameat2,unlink,unlinkat";
/** A save takes a millisecond or two. With this it takes as long as on a slow disk. */
const ON_SLOW_DISK = [
  ...["-Dfqq", "-o", "/dev/null", "-e", `trace=${SLOWED}`],
  ...["-e", `inject=${SLOWED}:delay_enter=${PAUSE_MS}ms`, hermesProgram],
];

const isUnfinished = (name) => /^\.save-journal$|\.hermes-/.test(name);
const unfinished = (home) => readdirSync(home.path(".hermes")).filter(isUnfinished);
const saved = (home) => [".hermes/config.yaml", ".hermes/.env"].map(home.read);

function firstHome(t) {
  const home = scratch(t);
  home.config(FIRST_CONFIG);
  home.write(".hermes/.env", "KEPT_API_KEY=made-up-0123456789\n");
  return home;
}

/** The next edit works, and clears away what the killed ones had staged. */
async function editOnceMore(home) {
  await succeed(home, "config", "set", "display.language", "en");
  assert.deepEqual(unfinished(home), []);
}

export function edits(t) {
  const home = firstHome(t);
  const twin = firstHome(t);
  async function begin(number, random) {
    const key = `made-up-${number}-0123456789`;
    const [args, pauses] = [
      [["mcp", "add", `s${number}`, "--env", `S${number}_API_KEY=${key}`, "--", "true"], 9],
      [["config", "set", "agent.max_turns", String(number)], 2],
      [["config", "set", "OTHER_API_KEY", key], 2],
    ][Math.max(0, random(4) - 1)];
    // The twin shows what the edit makes of the same files when nothing stops it.
    const before = saved(home);
    twin.config(before[0]);
    twin.write(".hermes/.env", before[1]);
    await succeed(twin, ...args);

    const underWay = gate();
    const leftEarlier = unfinished(home);
    const isOwn = (name) => isUnfinished(name) && !leftEarlier.includes(name);
    const watcher = watch(home.path(".hermes"), (_, name) => isOwn(name) && underWay.open());
    const running = start(home, "strace", [...ON_SLOW_DISK, ...args]);
    await Promise.race([underWay.opened, running.ended]);
    watcher.close();

    async function check() {
      assert.ok(!running.child.exitCode, running.stderr);
      const left = unfinished(home).filter(isOwn);
      await succeed(home, "mcp", "list");
      const isDone = running.child.exitCode === 0 || running.stdout !== "";
      const isOld = !isDone && saved(home)[0] === before[0] && saved(home)[1] === before[1];
      assert.deepEqual(saved(home), isOld ? before : saved(twin));
      const files = left.includes(".save-journal") ? "two files" : "one file";
      return left.length > 0 && `${files}, ${isOld ? "undone" : "kept"}`;
    }
    return { running, spanMs: pauses * PAUSE_MS, check };
  }
  return { home, begin, finish: () => editOnceMore(home) };
}

/** Writes the catalog entry `built`, which is cloned and built. Returns what lists its checkouts. */
export function writeBuiltEntry(home) {
  home.write("repository/server.mjs", `import ${JSON.stringify(scriptedServerPath)};\n`);
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@example.com", ...args], {
      cwd: home.path("repository"),
      encoding: "utf8",
    }).trim();
  for (const args of ["init -q", "add .", "commit -qm one"]) git(...args.split(" "));
  const source = { type: "git", url: home.path("repository"), ref: git("rev-parse", "HEAD") };

  writeCatalog(home, {
    built: {
      install: { ...source, bootstrap: ["sleep 0.05 && mv server.mjs ready.mjs"] },
      transport: {
        type: "stdio",
        command: "node",
        args: ["${INSTALL_DIR}/ready.mjs", '{"child": true}'],
      },
      auth: { env: [{ name: "BUILT_VALUE", secret: false }] },
    },
  });
  return () => readdirSync(home.path(".hermes/mcp-installs"));
}

export async function installs(t) {
  const home = firstHome(t);
  const checkouts = writeBuiltEntry(home);

  /** The number goes into .env. Resolves when the first command has begun. */
  async function install(number) {
    const running = startHermes(home, [
      "mcp",
      "install",
      "built",
      "--set",
      `BUILT_VALUE=${number}`,
    ]);
    running.child.stdin.end();
    const underWay = gate();
    running.child.stderr.on("data", () => running.stderr.includes("$ git") && underWay.open());
    await Promise.race([underWay.opened, running.ended]);
    return running;
  }

  const first = await install(0);
  const began = performance.now();
  assert.equal((await first.ended).code, 0, first.stderr);
  let spanMs = performance.now() - began;

  async function begin(number) {
    const [before, [oldCheckout]] = [saved(home), checkouts()];
    const running = await install(number);
    async function check() {
      assert.ok(!running.child.exitCode, running.stderr);
      const wasUnfinished = checkouts().length > 1;
      const { env } = JSON.parse(await succeed(home, "mcp", "call", "built", "inspect"));
      const isNew = env.BUILT_VALUE === String(number);
      if (!isNew) assert.deepEqual([saved(home), running.stdout], [before, ""]);
      assert.deepEqual(
        checkouts().map((name) => name !== oldCheckout),
        [isNew],
      );
      assert.ok(!existsSync(home.path(".hermes/.save-journal")));
      // The machine is less busy than when the span was measured.
      if (running.child.exitCode === 0) spanMs *= 0.8;
      const step = running.stderr.includes("$ sleep") ? "build or trial" : "clone";
      return wasUnfinished && (isNew ? "after the save" : step);
    }
    return { running, spanMs, check };
  }
  return { home, begin, finish: () => editOnceMore(home) };
}
