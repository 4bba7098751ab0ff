// Signed releases on loopback, made by the script that makes the real ones, with a key of their own.
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";

import { sign, takeSigner } from "../../scripts/sign.mjs";
import { programFolder } from "./program-folder.mjs";
import { desktopProgram, hermesProgram, repository } from "./programs.mjs";
import { startSite } from "./site.mjs";

export const NEWER = "99.1.0";
export const APPIMAGE_HEAD = "\x7fELF\x02\x01\x01\x00AI\x02";

/** A new pair of keys, as the variables that hold them. */
export function newKeys(home, name = "key") {
  const tauri = join(repository, "node_modules/@tauri-apps/cli/tauri.js");
  const flags = ["--ci", "--password", "open sesame", "--write-keys", home.path(name)];
  execFileSync(process.execPath, [tauri, "signer", "generate", ...flags], { stdio: "pipe" });
  return {
    TAURI_SIGNING_PRIVATE_KEY: home.read(name),
    TAURI_SIGNING_PRIVATE_KEY_PASSWORD: "open sesame",
    HERMES_UPDATE_PUBLIC_KEY: home.read(`${name}.pub`),
  };
}

/** `env` points a dev build at the site. `publish` signs and serves what is in `bundle/`. */
export async function releaseSite(t, home, notes = "") {
  const pages = {};
  const site = await startSite(t, pages);
  const env = { ...newKeys(home), HERMES_UPDATE_URL: `${site.url}/latest.json` };
  const signer = { ...takeSigner(env), notes };
  const publish = (kind, version = NEWER) => {
    sign(signer, { bundles: home.path("bundle"), kind, version });
    const manifest = JSON.parse(home.read("bundle/release/latest.json"));
    const [target, entry] = Object.entries(manifest.platforms).at(-1);
    const path = `/${basename(entry.url)}`;
    const file = home.path(`bundle/release${path}`);
    const bytes = readFileSync(file);
    pages["/latest.json"] = { json: manifest };
    pages[path] = { body: bytes, headers: { "content-length": bytes.length } };
    return { manifest, target, entry, path, file, bytes };
  };
  const paths = () => site.requests.map(({ path }) => path);
  return { site, pages, env, signer, publish, paths };
}

/**
 * The built programs as an installed .deb. With `env`, the real apt and dpkg keep all their records
 * in the scratch folder, and `sudo` and `pkexec` are stand-ins that give no rights.
 */
export function installedDeb(home) {
  const { root, place } = programFolder(home);
  const records = home.path("dpkg");
  const flags = [`--admindir=${records}`, `--log=${records}/log`, "--force-not-root,bad-path"];
  const folders = ["etc/apt/apt.conf.d", "etc/apt/preferences.d", "var/log/apt"];
  for (const folder of [...folders, "var/lib/apt/lists/partial", "var/cache/apt/archives/partial"])
    mkdirSync(home.path(`apt/${folder}`), { recursive: true });
  home.write("apt/etc/apt/sources.list");
  mkdirSync(join(records, "updates"), { recursive: true });
  const settings = `Dir "${home.path("apt")}"; Dir::State::status "${home.write("dpkg/status")}";
    DPkg::Options { ${flags.map((flag) => `"${flag}";`).join(" ")} };`;
  const script = (name, body) => {
    execFileSync("chmod", ["755", home.write(name, `#!/bin/sh\n${body}\n`)]);
    return home.path(name);
  };
  const env = {
    APT_CONFIG: home.write("apt/apt.conf", `${settings}\n`),
    DPKG_ADMINDIR: records,
    PATH: `${dirname(script("bin/sudo", 'exec "$@"'))}:${home.env.PATH}`,
  };
  const run = (program, ...args) =>
    execFileSync(program, args, { env: { ...home.env, ...env }, encoding: "utf8", stdio: "pipe" });

  /** Packs programs that only note in `started` that they ran. */
  const build = (version, fields = "") => {
    const control = `Package: hermes-test\nVersion: ${version}\nArchitecture: all\n${fields}`;
    home.write("tree/DEBIAN/control", `${control}Maintainer: Test\nDescription: Test\n`);
    run("chmod", "755", home.path("tree/DEBIAN"));
    for (const name of ["hermes", "hermes-desktop"])
      script(`tree${root}/usr/bin/${name}`, `echo "${version} $*" >> ${home.path("started")}`);
    const file = home.write("bundle/deb/hermes.deb");
    run("dpkg-deb", "--root-owner-group", "--build", home.path("tree"), file);
    return file;
  };
  script("bin/pkexec", 'shift; exec "$@"');
  run("dpkg", ...flags, "--install", build("0.0.1"));
  return {
    env,
    build,
    command: place(hermesProgram, "usr/bin"),
    window: place(desktopProgram, "usr/bin"),
    restore: () => place(desktopProgram, "usr/bin"),
    state: () => run("dpkg-query", "-Wf", "${Version} ${db:Status-Status}", "hermes-test"),
  };
}
