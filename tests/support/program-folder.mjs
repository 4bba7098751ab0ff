import { linkSync, mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";

import { hermesProgram } from "./programs.mjs";

/**
 * A folder for programs that go by where they lie. It is beside the built ones, so that
 * `place(program, folder)` is a hard link and not a copy of 200 MB.
 */
export function programFolder(home) {
  const root = realpathSync(mkdtempSync(join(dirname(hermesProgram), "placed-")));
  home.after(() => rmSync(root, { recursive: true, force: true }));
  const place = (program, folder) => {
    const path = join(root, folder, basename(program));
    mkdirSync(dirname(path), { recursive: true });
    rmSync(path, { force: true });
    linkSync(realpathSync(program), path);
    return path;
  };
  return { root, place };
}
