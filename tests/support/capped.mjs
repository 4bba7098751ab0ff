import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { Readable } from "node:stream";

import { hermesInTerminal, start } from "./command.mjs";
import { hermesProgram } from "./programs.mjs";

export const KIB = 1024;
export const MIB = 1024 * KIB;

// Processor time only ends a runaway: the costliest case takes a fifth of it on a slow machine.
const CAPS = [`--data=${512 * MIB}`, "--cpu=60", "--core=0"];
// Each thread's stack counts as memory, so their number must not follow the machine's cores.
const ENV = { TOKIO_WORKER_THREADS: "2" };

/** Runs `hermes` under caps on memory and processor time: {code, stdout, stderr}. */
export async function capped(home, args, { input = [], env } = {}) {
  const running = start(home, "prlimit", [...CAPS, hermesProgram, ...args], { ...ENV, ...env });
  Readable.from(input).pipe(running.child.stdin);
  const ended = await running.ended;
  assert.notEqual(ended.code, null, `a cap ended it: ${ended.stderr.slice(0, 500)}`);
  return ended;
}

export const cappedInTerminal = (home, args) =>
  hermesInTerminal(home, args, ENV, ["prlimit", ...CAPS]);

export async function works(home, args, options) {
  const ended = await capped(home, args, options);
  assert.equal(ended.code, 0, ended.stderr.slice(0, 500));
  return ended;
}

export async function refused(home, args, message, options) {
  const { code, stdout, stderr } = await capped(home, args, options);
  assert.ok(message.test(stdout + stderr), `${message}: ${(stderr + stdout).slice(0, 500)}`);
  assert.equal(code, 1);
}

/** A named pipe that nobody writes to, in place of whatever was at `path`. */
export function pipeAt(path) {
  mkdirSync(dirname(path), { recursive: true });
  rmSync(path, { force: true });
  execFileSync("mkfifo", [path]);
  return path;
}

export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
