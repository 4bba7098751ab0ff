// `npm run package [-- KIND…]`: builds both programs for release, and packs them for this system.
import { bundle, kindsFrom } from "./bundle.mjs";
import { installNodePackages, installSystemPackages, requireRust } from "./prepare.mjs";
import { buildRelease } from "./release.mjs";

requireRust();
const kinds = kindsFrom(process.argv.slice(2));
installSystemPackages(["app", ...(kinds.includes("appimage") ? ["appimage"] : [])]);
installNodePackages();
buildRelease();
for (const kind of kinds) bundle(kind);
