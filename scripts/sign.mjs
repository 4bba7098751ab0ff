// Signs packages for the updater, and writes the manifest that announces them.
// `node scripts/sign.mjs FOLDER… TO` joins the releases that several systems have built.
import { execFileSync } from "node:child_process";
import {
  copyFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

import { fail, root, run } from "./run.mjs";

const MANIFEST = "latest.json";
const ARCHITECTURE = { x64: "x86_64", arm64: "aarch64" }[process.arch] ?? process.arch;
/** The updater takes the macOS app as an archive, not as the .dmg. */
const KINDS = {
  deb: { system: "linux", folder: "deb", built: ".deb", published: ".deb" },
  appimage: { system: "linux", folder: "appimage", built: ".AppImage", published: ".AppImage" },
  app: { system: "darwin", folder: "macos", built: ".app", published: ".tar.gz" },
  nsis: { system: "windows", folder: "nsis", built: ".exe", published: ".exe" },
};

/**
 * What signing needs, or null without a private key. The key leaves `env`, so that no build script
 * of a dependency gets it.
 */
export function takeSigner(env) {
  const { TAURI_SIGNING_PRIVATE_KEY: key, TAURI_SIGNING_PRIVATE_KEY_PASSWORD: password = "" } = env;
  delete env.TAURI_SIGNING_PRIVATE_KEY;
  delete env.TAURI_SIGNING_PRIVATE_KEY_PASSWORD;
  if (!key) return null;
  const { HERMES_UPDATE_URL: address, HERMES_UPDATE_PUBLIC_KEY: publicKey } = env;
  if (!URL.canParse(address) || !publicKey)
    fail("To sign the packages, set HERMES_UPDATE_URL and HERMES_UPDATE_PUBLIC_KEY too.");
  return { key: key.trim(), password, address, publicKey, notes: env.HERMES_UPDATE_NOTES ?? "" };
}

/** Adds the package of `kind` that was built last to `bundles`/release, which is to be uploaded. */
export function sign(signer, { bundles, kind, version }) {
  const { system, folder, built, published } = KINDS[kind];
  const target = `${system}-${ARCHITECTURE}-${kind}`;
  const release = join(bundles, "release");
  const file = join(release, `hermes-desktop-${version}-${target}${published}`);
  const source = newestIn(join(bundles, folder), built);
  mkdirSync(release, { recursive: true });
  if (kind !== "app") copyFileSync(source, file);
  else {
    // Without this variable, macOS adds `._` files that break the app's own signature.
    const env = { COPYFILE_DISABLE: "1" };
    run("tar", ["-czf", file, "-C", dirname(source), basename(source)], { env });
  }

  const signature = signFile(signer, file, version);
  if (keyIdOf(signature) !== keyIdOf(signer.publicKey))
    fail("TAURI_SIGNING_PRIVATE_KEY is not the key of HERMES_UPDATE_PUBLIC_KEY.");
  const url = new URL(basename(file), signer.address).href;
  const earlier = existsSync(join(release, MANIFEST)) ? manifestIn(release) : {};
  const platforms = earlier.version === version ? earlier.platforms : {};
  platforms[target] = { url, signature, size: statSync(file).size };
  writeManifest(release, { version, notes: signer.notes, platforms });
}

/** Signs with the Tauri CLI, which also writes the signature to `file`.sig. */
export function signFile({ key, password }, file, version) {
  const tauri = join(root, "node_modules", "@tauri-apps", "cli", "tauri.js");
  const env = {
    ...process.env,
    TAURI_SIGNING_PRIVATE_KEY: key,
    TAURI_SIGNING_PRIVATE_KEY_PASSWORD: password,
  };
  const args = [tauri, "signer", "sign", ...(version ? ["--app-version", version] : []), file];
  try {
    execFileSync(process.execPath, args, { env, stdio: ["ignore", "ignore", "inherit"] });
  } catch {
    fail(`${file} could not be signed. Check TAURI_SIGNING_PRIVATE_KEY and its password.`);
  }
  return readFileSync(`${file}.sig`, "utf8").trim();
}

/** In both a public key and a signature, it follows the two bytes that name the algorithm. */
function keyIdOf(wrapped) {
  const [, line = ""] = Buffer.from(wrapped, "base64").toString().split("\n");
  return Buffer.from(line, "base64").toString("hex", 2, 10);
}

function newestIn(folder, ending) {
  const names = existsSync(folder) ? readdirSync(folder) : [];
  const paths = names.filter((name) => name.endsWith(ending)).map((name) => join(folder, name));
  if (paths.length === 0) fail(`There is no ${ending} to sign in ${folder}.`);
  return paths.sort((a, b) => statSync(b).mtimeMs - statSync(a).mtimeMs)[0];
}

function manifestIn(folder) {
  const path = join(folder, MANIFEST);
  if (!existsSync(path)) fail(`There is no ${MANIFEST} in ${folder}.`);
  return JSON.parse(readFileSync(path, "utf8"));
}

function writeManifest(folder, manifest) {
  writeFileSync(join(folder, MANIFEST), `${JSON.stringify(manifest, null, 2)}\n`);
}

function joinReleases(folders, to) {
  if (folders.length === 0) fail("Usage: node scripts/sign.mjs FOLDER… TO");
  const manifests = folders.map(manifestIn);
  const versions = new Set(manifests.map(({ version }) => version));
  if (versions.size > 1) fail(`These are different versions: ${[...versions].join(", ")}.`);
  // A pattern such as `releases/*` with no TO behind it would otherwise lose one system.
  if (existsSync(join(to, MANIFEST))) fail(`${to} holds a release already. Name a new folder.`);
  mkdirSync(to, { recursive: true });
  manifests.forEach(({ platforms }, index) => {
    for (const { url } of Object.values(platforms)) {
      const name = basename(decodeURIComponent(new URL(url).pathname));
      copyFileSync(join(folders[index], name), join(to, name));
    }
  });
  const platforms = Object.assign({}, ...manifests.map((manifest) => manifest.platforms));
  writeManifest(to, { ...manifests[0], platforms });
}

if (resolve(process.argv[1] ?? "") === fileURLToPath(import.meta.url))
  joinReleases(process.argv.slice(2, -1), process.argv.at(-1));
