// `npm run package [-- KIND…]`: builds both programs for release, and packs them for this system.
// With a signing key in the environment, it also signs the packages for the updater.
import { join } from "node:path";

import { bundle, kindsFrom } from "./bundle.mjs";
import { installNodePackages, installSystemPackages, requireRust } from "./prepare.mjs";
import { buildRelease, releaseFolder } from "./release.mjs";
import { outputOf } from "./run.mjs";
import { sign, takeSigner } from "./sign.mjs";

const signer = takeSigner(process.env);
requireRust();
const kinds = kindsFrom(process.argv.slice(2));
installSystemPackages(["app", ...(kinds.includes("appimage") ? ["appimage"] : [])]);
installNodePackages();
buildRelease();
for (const kind of kinds) bundle(kind);

if (signer) {
  const version = outputOf(join(releaseFolder, "hermes"), ["--version"]).trim().split(" ").at(-1);
  const bundles = join(releaseFolder, "bundle");
  // Tauri deletes the app once it has made the .dmg of it.
  if (kinds.includes("dmg")) bundle("app");
  for (const kind of kinds) sign(signer, { bundles, kind: kind === "dmg" ? "app" : kind, version });
  console.log(`\nThe signed release is in ${join(bundles, "release")}.`);
}
