// Disks and databases that have gone wrong.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { start } from "./command.mjs";
import { hermesProgram } from "./programs.mjs";
import { until } from "./waiting.mjs";

const DISK_BYTES = 4 << 20;
const PAGE_BYTES = 4096;

/**
 * Copies the Hermes home onto a small tmpfs, at the same path, in a mount namespace of its own.
 * `enter` are the words that run a program there, and `folder` is the way in for the test.
 */
export async function smallDisk(home) {
  const path = home.path(".hermes");
  const mount = `cd "$0" && mount -t tmpfs -o size=${DISK_BYTES} small "$0" && cp -a . "$0"`;
  const holder = start(home, "unshare", ["-rm", "sh", "-c", `${mount} && echo up && cat`, path]);
  await until("the disk is mounted", () => holder.stdout || holder.child.exitCode !== null);
  assert.equal(holder.stdout, "up\n", holder.stderr);
  const { pid } = holder.child;
  const enter = [
    "nsenter",
    "-t",
    `${pid}`,
    "-U",
    "-m",
    "--preserve-credentials",
    `--wd=${home.root}`,
  ];
  const folder = `/proc/${pid}/root${path}`;
  const filler = join(folder, "filler");
  const startHermes = (args) => start(home, enter[0], [...enter.slice(1), hermesProgram, ...args]);
  const remount = (mode) =>
    execFileSync(enter[0], [...enter.slice(1), "mount", "-o", `remount,bind,${mode}`, path]);
  return {
    enter,
    folder,
    startHermes,
    hermes: (...args) => startHermes(args).ended,
    /** Leaves `pages` of 4 KiB free. */
    fill(pages = 0) {
      rmSync(filler, { force: true });
      assert.throws(() => writeFileSync(filler, Buffer.alloc(DISK_BYTES)), { code: "ENOSPC" });
      writeFileSync(filler, Buffer.alloc(statSync(filler).size - pages * PAGE_BYTES));
    },
    free: () => rmSync(filler),
    makeReadOnly: () => remount("ro"),
    makeWritable: () => remount("rw"),
  };
}

/** A digest of each file that holds something. SQLite's index of the WAL is made anew at each start. */
export function contentsOf(folder) {
  const holdsData = (name) => {
    const file = statSync(join(folder, name));
    return file.isFile() && file.size > 0 && !/^filler$|-shm$|(^|\/)logs\//.test(name);
  };
  const digest = (name) => createHash("sha256").update(readFileSync(join(folder, name)));
  const names = readdirSync(folder, { recursive: true }).filter(holdsData);
  return Object.fromEntries(names.map((name) => [name, digest(name).digest("hex")]));
}

/** Each makes something else of the bytes of a closed database. */
export const DAMAGE = {
  garbageHeader: (bytes) => bytes.fill("garbage ", 0, 512),
  emptied: () => "",
  truncated: (bytes) => bytes.subarray(0, bytes.length / 2),
  /** The page that holds `text` in a message. */
  pageWith: (text) => (bytes) => {
    const at = bytes.indexOf(`"text":"${text}`);
    assert.ok(at > PAGE_BYTES, `no message says ${text}`);
    const from = at - (at % PAGE_BYTES);
    return bytes.fill("garbage ", from, from + PAGE_BYTES);
  },
  /** Raises `PRAGMA user_version`. */
  newer: (bytes) => (bytes.writeUInt32BE(9999, 60), bytes),
};

export const damageDatabase = (home, change) =>
  home.write(".hermes/state.db", change(readFileSync(home.path(".hermes/state.db"))));
