// Packs the programs of the release build. What `tauri bundle` needs beside tauri.conf.json is kept
// out of that file, since cargo would otherwise want the command built before the window.
import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { releaseFolder } from "./release.mjs";
import { fail, outputOf, root, run } from "./run.mjs";

const KINDS = { linux: ["deb", "appimage"], darwin: ["dmg"], win32: ["nsis"] };
/** Other programs are called Hermes too. This names the Linux package and its desktop entry. */
const PACKAGE = "hermes-desktop";
const EXE = process.platform === "win32" ? ".exe" : "";

const staging = join(releaseFolder, "packaging");

/** The kinds that were asked for, or this system's usual one. */
export function kindsFrom(asked) {
  const isDebian = outputOf("dpkg-query", ["--show", "dpkg"]) !== null;
  const possible = (KINDS[process.platform] ?? []).filter((kind) => kind !== "deb" || isDebian);
  if (possible.length === 0) fail("There is no package for this system.");
  const unknown = asked.find((kind) => !possible.includes(kind));
  if (unknown) fail(`This system cannot build ${unknown}. It can build: ${possible.join(", ")}.`);
  return asked.length > 0 ? asked : possible.slice(0, 1);
}

export function bundle(kind) {
  mkdirSync(join(staging, "debian"), { recursive: true });
  const settings = { bundle: { externalBin: [stageCommand()] } };
  if (process.platform === "linux") {
    settings.productName = PACKAGE;
    // Tauri would file the @2x icon under the wrong size.
    settings.bundle.icon = ["32x32", "128x128", "icon"].map((name) => `icons/${name}.png`);
  }
  if (kind === "deb") Object.assign(settings.bundle, debianSettings());
  // For sound. Tauri would add a plugin to the .deb too, so this is not in bundle.json.
  if (kind === "appimage") settings.bundle.linux = { appimage: { bundleMediaFramework: true } };
  writeFileSync(join(staging, "settings.json"), JSON.stringify(settings));
  run(process.execPath, [
    join(root, "node_modules", "@tauri-apps", "cli", "tauri.js"),
    "bundle",
    // It would write the kind of package into the window, which finds that out by itself.
    "--no-binary-patching",
    ...["--config", join(root, "packaging", "bundle.json")],
    ...["--config", join(staging, "settings.json")],
    ...["--bundles", kind],
  ]);
}

/** Tauri packs a second program if its name ends in the target's, which it takes off again. */
function stageCommand() {
  const target = outputOf("rustc", ["--print", "host-tuple"]).trim();
  copyFileSync(join(releaseFolder, `hermes${EXE}`), join(staging, `hermes-${target}${EXE}`));
  return join(staging, "hermes");
}

function debianSettings() {
  const { publisher } = JSON.parse(readFileSync(join(root, "packaging", "bundle.json"))).bundle;
  const { DEBFULLNAME = publisher, DEBEMAIL } = process.env;
  const maintainer = DEBEMAIL ? `${DEBFULLNAME} <${DEBEMAIL}>` : DEBFULLNAME;
  const depends = [...linkedLibraries(), "ca-certificates", "xdg-utils"];
  return { publisher: maintainer, linux: { deb: { depends, changelog: changelog(maintainer) } } };
}

/** With their least versions, so that apt refuses a system that is too old for this build. */
function linkedLibraries() {
  writeFileSync(join(staging, "debian", "control"), "");
  const programs = ["hermes", "hermes-desktop"].map((name) => join(releaseFolder, name));
  const options = { cwd: staging, encoding: "utf8", stdio: "pipe" };
  const line = execFileSync("dpkg-shlibdeps", ["-O", ...programs], options);
  return line.trim().replace("shlibs:Depends=", "").split(", ");
}

function changelog(maintainer) {
  const version = outputOf(join(releaseFolder, "hermes"), ["--version"]).trim().split(" ").at(-1);
  const commit = outputOf("git", ["rev-parse", "--short", "HEAD"])?.trim();
  const date = new Date().toUTCString().replace("GMT", "+0000");
  const file = join(staging, "changelog");
  writeFileSync(
    file,
    `${PACKAGE} (${version}) unstable; urgency=medium\n\n` +
      `  * Built from ${commit ? `commit ${commit}` : "source"}.\n\n -- ${maintainer}  ${date}\n`,
  );
  return file;
}
