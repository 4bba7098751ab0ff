// How Linux compiles for Windows and macOS.
import { existsSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";

import { CARGO_FLAGS, installFromConda } from "../prepare.mjs";
import { outputOf, root, targetFolder, toolsFolder } from "../run.mjs";

export const WINDOWS = "x86_64-pc-windows-gnu";
export const MACOS = "aarch64-apple-darwin";

/** A folder of its own, so that these builds neither wait for the usual one nor outdate it. */
export const crossFolder = join(targetFolder, "platforms");
const condaRust = join(toolsFolder, "rust-cross");

/** Where rustup cannot add a target, conda-forge's Rust builds the standard library from source. */
export function installCrossRust() {
  if (existsSync(condaRust) || outputOf("rustup", ["target", "add", WINDOWS, MACOS]) !== null)
    return;
  const [, version] = readFileSync(join(root, "Cargo.toml"), "utf8").match(
    /^rust-version = "(.*)"/m,
  );
  const names = ["rust", "rust-src", "rust-std-x86_64-unknown-linux-gnu"];
  // Its dependencies are a second C compiler.
  installFromConda("rust-cross", "--no-deps", ...names.map((name) => `${name}=${version}`));
}

/** The words of a cargo command for `target`. */
export function crossCargo(target, verb, ...args) {
  const fromSource = existsSync(condaRust);
  const env = {
    CARGO_TARGET_DIR: crossFolder,
    // With debug info, the window is more than GNU ld can link in reasonable time.
    CARGO_PROFILE_DEV_DEBUG: "0",
    CC_aarch64_apple_darwin: join(root, "scripts", "platforms", "empty-cc.sh"),
    AR_aarch64_apple_darwin: "ar",
    SDKROOT: root,
    ...(fromSource && {
      PATH: [join(condaRust, "bin"), process.env.PATH].join(delimiter),
      RUSTC_BOOTSTRAP: "1",
    }),
  };
  return [
    ...["env", ...Object.entries(env).map(([name, value]) => `${name}=${value}`)],
    ...["cargo", verb, ...CARGO_FLAGS, "--keep-going", "--target", target, ...args],
    ...(fromSource ? ["-Zbuild-std=std,panic_unwind"] : []),
  ];
}
