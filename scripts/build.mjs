// `npm run build`: sets everything up, and builds both programs.
import {
  CARGO_FLAGS,
  installNodePackages,
  installSystemPackages,
  requireRust,
} from "./prepare.mjs";
import { run } from "./run.mjs";

requireRust();
installSystemPackages(["app"]);
installNodePackages();
run("npm", ["run", "ui:build"]);
run("cargo", ["build", ...CARGO_FLAGS]);
