// The .deb that `npm run package` builds: as Debian's tools judge it, and installed.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { copyFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { before, describe, test } from "node:test";

import { kindsFrom } from "../../scripts/bundle.mjs";
import { installSystemPackages } from "../../scripts/prepare.mjs";
import { releaseFolder } from "../../scripts/release.mjs";
import { repository } from "../support/programs.mjs";
import { scratch } from "../support/scratch.mjs";

const output = (program, ...args) => execFileSync(program, args, { encoding: "utf8" });
const skip = !kindsFrom([]).includes("deb") && "only Debian's family builds a .deb";

describe("the .deb", { skip }, () => {
  let deb;
  before(() => {
    installSystemPackages(["debChecks"]);
    const env = { ...process.env, DEBFULLNAME: "Test Builder", DEBEMAIL: "builder@hermes.test" };
    execFileSync("npm", ["run", "package"], { cwd: repository, env, stdio: ["ignore", 2, 2] });
    const version = output(join(releaseFolder, "hermes"), "--version").trim().split(" ").at(-1);
    const machine = output("dpkg", "--print-architecture").trim();
    deb = join(releaseFolder, "bundle", "deb", `hermes-desktop_${version}_${machine}.deb`);
  });

  test("holds both programs, the icon, the licence and a valid desktop entry", (t) => {
    const home = scratch(t);
    output("dpkg-deb", "--extract", deb, home.root);
    const listing = output("dpkg-deb", "--contents", deb);
    for (const program of ["hermes", "hermes-desktop"]) {
      assert.match(listing, new RegExp(`^-rwxr-xr-x .*usr/bin/${program}$`, "m"));
    }
    assert.match(listing, /icons\/hicolor\/128x128\/apps\/hermes-desktop\.png$/m);
    const licence = readFileSync(join(repository, "LICENSE"), "utf8");
    assert.equal(home.read("usr/share/doc/hermes-desktop/copyright"), licence);

    const entry = "usr/share/applications/hermes-desktop.desktop";
    assert.equal(output("desktop-file-validate", home.path(entry)), "");
    assert.match(home.read(entry), /^Exec=hermes-desktop %u$/m);
    assert.match(home.read(entry), /^MimeType=x-scheme-handler\/hermes;$/m);
    const depends = output("dpkg-deb", "--field", deb, "Depends");
    for (const need of ["libc6 (>= ", "libwebkit2gtk-4.1-0", "xdg-utils", "ca-certificates"]) {
      assert.ok(depends.includes(need), depends);
    }
  });

  test("has nothing that lintian calls an error", () => {
    const { status, stdout } = spawnSync("lintian", ["--allow-root", deb], { encoding: "utf8" });
    assert.equal(status, 0, stdout);
  });

  test("installs, does the main job, opens links, upgrades and goes", (t) => {
    const home = scratch(t);
    copyFileSync(deb, home.path("hermes.deb"));
    // Without the runner's own variable, the tests inside report as they would alone.
    const env = ["env", "-u", "NODE_TEST_CONTEXT", `PATH=${process.env.PATH}`];
    const script = join(repository, "tests", "full", "package", "install.sh");
    const words = [...env, "unshare", "--mount", "sh", script, home.root, releaseFolder];
    const [program, ...args] = process.getuid() === 0 ? words : ["sudo", ...words];
    const { status, stdout, stderr } = spawnSync(program, args, {
      cwd: repository,
      encoding: "utf8",
    });
    assert.equal(status, 0, stdout + stderr);
    t.diagnostic(stdout.match(/^[✔ℹ] .*/gm).join("\n"));
  });
});
