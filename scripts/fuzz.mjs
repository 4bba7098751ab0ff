// `npm run fuzz -- [--seconds 45] [--build-only | --no-build] [TARGET…]`: runs libFuzzer on each target.
import { spawnSync } from "node:child_process";
import { copyFileSync, mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { fail, outputOf, root, run, targetFolder, toolsFolder } from "./run.mjs";

const CARGO_FUZZ = "cargo-fuzz@0.13.2";
const source = join(root, "fuzz");
const work = join(targetFolder, "fuzz");
const host = outputOf("rustc", ["--print", "host-tuple"])?.trim() ?? fail("Rust is missing.");

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    seconds: { type: "string", default: "45" },
    "build-only": { type: "boolean" },
    "no-build": { type: "boolean" },
  },
});
const known = readdirSync(join(source, "seeds"));
const unknown = positionals.find((name) => !known.includes(name));
if (unknown) fail(`There is no target ${unknown}. There are: ${known.join(", ")}.`);

function build() {
  if (outputOf("cargo-fuzz", ["--version"]) === null) {
    run("cargo", ["install", CARGO_FUZZ, "--locked", "--debug", "--root", toolsFolder]);
  }
  // With no sanitizer it needs no nightly compiler, and the parsers hold no unsafe code.
  const flags = ["--dev", "--sanitizer=none", "--features=libfuzzer", `--target-dir=${work}`];
  run("cargo", ["fuzz", "build", `--fuzz-dir=${source}`, ...flags], { cwd: source });
}

/** Whether the target held. Its corpus stays, so the next run goes on from there. */
function fuzz(target) {
  const corpus = join(work, "corpus", target);
  mkdirSync(corpus, { recursive: true });
  copyFileSync(join(source, "seeds", target), join(corpus, "seed"));
  const flags = [
    `-max_total_time=${values.seconds}`,
    `-dict=${join(source, "tokens.dict")}`,
    `-artifact_prefix=${join(work, target)}-`,
    "-max_len=2048",
    "-timeout=20",
    "-rss_limit_mb=512",
    "-verbosity=0",
    "-print_funcs=0",
    "-print_final_stats=1",
  ];
  const { status, stderr, error } = spawnSync(
    join(work, host, "debug", "parsers"),
    [...flags, corpus],
    { env: { ...process.env, FUZZ_TARGET: target }, encoding: "utf8", maxBuffer: Infinity },
  );
  if (error) fail(`The fuzzer did not start: ${error.message}.`);
  const runs = /number_of_executed_units: *(\d+)/.exec(stderr)?.[1];
  console.log(`${target}: ${runs} inputs${status === 0 ? "" : `, and then:\n${stderr}`}`);
  return status === 0;
}

if (!values["no-build"]) build();
if (!values["build-only"]) {
  const failed = (positionals.length > 0 ? positionals : known).filter((target) => !fuzz(target));
  if (failed.length > 0) fail(`These found a fault: ${failed.join(", ")}.`);
}
