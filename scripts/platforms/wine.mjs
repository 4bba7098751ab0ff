// A Windows of our own under Wine, with Node.js, Python and PowerShell, and without Git.
import { existsSync } from "node:fs";
import { join } from "node:path";

import { installFromConda } from "../prepare.mjs";
import { root, run, toolsFolder } from "../run.mjs";
import { WINDOWS, crossFolder } from "./cross.mjs";

const prefix = join(toolsFolder, "wine");
const PROGRAMS = {
  "windows-node": "nodejs=22",
  "windows-python": "python=3.12",
  "windows-pwsh": "powershell=7.5",
};

/** Wine shows the whole of this machine as drive Z. */
const windowsPath = (path) => `Z:${path.replaceAll("/", "\\")}`;

const standIn = join(crossFolder, "stand-in-setup.exe");
export const STAND_IN_BUILD = [
  "makensis",
  `-DCOMMAND=${join(crossFolder, WINDOWS, "debug", "hermes.exe")}`,
  `-DOUTPUT=${standIn}`,
  "tests/platforms/installer/stand-in.nsi",
];

export const wineEnv = {
  WINEPREFIX: prefix,
  WINEDEBUG: "-all",
  // Wine would offer to download Gecko, and would add its programs to the user's own menu.
  WINEDLLOVERRIDES: "mshtml=;winemenubuilder.exe=",
  WINEPATH: ["windows-node", "windows-python", "windows-pwsh/powershell"]
    .map((folder) => windowsPath(join(toolsFolder, folder)))
    .join(";"),
  // Wine stores a file's name in the locale's encoding.
  LC_ALL: "C.UTF-8",
  CARGO_TARGET_DIR: windowsPath(join(crossFolder, WINDOWS)),
  INSTALLER: windowsPath(standIn),
};

export function installWine() {
  for (const [folder, name] of Object.entries(PROGRAMS)) {
    installFromConda(folder, "--platform", "win-64", name);
  }
  const library = join(prefix, "drive_c", "windows", "system32", "bcryptprimitives.dll");
  if (existsSync(join(prefix, "ready"))) return;
  // Without `mscoree`, Wine does not offer to download Mono either.
  const env = { ...wineEnv, WINEDLLOVERRIDES: `mscoree=;${wineEnv.WINEDLLOVERRIDES}` };
  run("wine", ["wineboot", "--init"], { env });
  run("wine", ["winecfg", "-v", "win10"], { env });
  const source = join(root, "scripts", "platforms", "bcryptprimitives.c");
  run("x86_64-w64-mingw32-gcc", ["-shared", "-o", library, source, "-ladvapi32"]);
  run("wineserver", ["--wait"], { env });
  run("touch", [join(prefix, "ready")]);
}
