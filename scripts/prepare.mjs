// Everything that a fresh machine with Rust and Node still needs.
import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { fail, outputOf, root, run, toolsFolder } from "./run.mjs";

const LINUX = [
  {
    installer: "apt-get",
    has: (name) => outputOf("dpkg-query", ["-Wf", "${Status}", name])?.endsWith("ok installed"),
    steps: (names) => [["update"], ["install", "-y", "--no-install-recommends", ...names]],
    app: "build-essential pkg-config libwebkit2gtk-4.1-dev fonts-noto-cjk xdg-utils",
    tests:
      "webkit2gtk-driver xvfb xauth dbus gnome-keyring procps bsdutils openssl git python3-venv strace " +
      "chromium ffmpeg espeak-ng xterm openbox xdotool",
    backends: "bubblewrap openssh-client libwrap0",
    containers: "podman runc busybox-static",
    appimage: "file patchelf librsvg2-dev gstreamer1.0-plugins-base gstreamer1.0-plugins-good",
    // Only here, since only Debian's family builds a .deb.
    debChecks: "lintian desktop-file-utils libglib2.0-bin",
    benchmarks: "time iproute2",
    windows: "gcc-mingw-w64-x86-64-win32 g++-mingw-w64-x86-64-win32 nasm wine wine64 nsis",
  },
  {
    installer: "dnf",
    has: (name) => outputOf("rpm", ["-q", "--whatprovides", name]) !== null,
    steps: (names) => [["install", "-y", ...names]],
    app: "gcc gcc-c++ pkgconf-pkg-config webkit2gtk4.1-devel google-noto-sans-cjk-fonts xdg-utils",
    tests:
      "/usr/bin/WebKitWebDriver xorg-x11-server-Xvfb xorg-x11-xauth dbus-daemon procps-ng " +
      "/usr/bin/script gnome-keyring openssl git python3 strace " +
      "chromium /usr/bin/ffmpeg espeak-ng xterm openbox xdotool",
    backends: "bubblewrap openssh-clients openssh-server",
    containers: "podman runc busybox",
    appimage: "file patchelf librsvg2-devel gstreamer1-plugins-base gstreamer1-plugins-good",
    benchmarks: "time iproute",
    windows: "mingw64-gcc mingw64-gcc-c++ nasm wine mingw32-nsis mingw64-nsis",
  },
  {
    installer: "pacman",
    has: (name) => outputOf("pacman", ["-T", name]) !== null,
    steps: (names) => [["-S", "--needed", "--noconfirm", ...names]],
    app: "base-devel webkit2gtk-4.1 noto-fonts-cjk xdg-utils",
    tests:
      "webkitgtk-6.0 xorg-server-xvfb xorg-xauth dbus gnome-keyring procps-ng util-linux openssl git python strace " +
      "chromium ffmpeg espeak-ng xterm openbox xdotool",
    backends: "bubblewrap openssh",
    containers: "podman runc busybox",
    appimage: "file patchelf librsvg gst-plugins-base gst-plugins-good",
    benchmarks: "time iproute2",
    // NSIS is in the AUR.
    windows: "mingw-w64-gcc nasm wine",
  },
];

/** Says which system packages are missing, and installs them. `needs` are keys of LINUX. */
export function installSystemPackages(needs) {
  if (process.platform !== "linux") {
    return console.log("System packages to install: none. The system has its own web view.");
  }
  const system = LINUX.find(({ installer }) => outputOf(installer, ["--version"]) !== null);
  if (!system) {
    const names = needs.map((need) => LINUX[0][need]).join(" ");
    return console.log(`Install your system's equivalents of these Debian packages: ${names}`);
  }
  const missing = needs.flatMap((need) => system[need].split(" ")).filter((it) => !system.has(it));
  console.log(`System packages to install: ${missing.join(" ") || "none"}.`);
  if (missing.length === 0) return undefined;

  const asRoot = [
    ...(process.getuid() === 0 ? [] : ["sudo"]),
    "env",
    "DEBIAN_FRONTEND=noninteractive",
  ];
  for (const step of system.steps(missing)) {
    run(asRoot[0], [...asRoot.slice(1), system.installer, ...step]);
  }
  return undefined;
}

export function requireRust() {
  if (outputOf("cargo", ["--version"]) === null) {
    fail("Rust is missing. Install it from https://rustup.rs, and run this again.");
  }
}

/** Runs `npm ci` in `folder`, unless its lock file is installed already. */
export function installNodePackages(folder = root) {
  const lock = readFileSync(join(folder, "package-lock.json"));
  const digest = createHash("sha256").update(lock).digest("hex");
  const stamp = join(folder, "node_modules", ".installed-lock");
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === digest) return;
  run("npm", ["ci", "--include=dev"], { cwd: folder });
  writeFileSync(stamp, digest);
}

/** Installs conda-forge's packages into .tools/`folder`, once. Returns that folder. */
export function installFromConda(folder, ...args) {
  const prefix = join(toolsFolder, folder);
  if (existsSync(prefix)) return prefix;
  if (outputOf("micromamba", ["--version"]) === null) {
    fail(
      "micromamba is missing. Install it as https://mamba.readthedocs.io says, and run this again.",
    );
  }
  run("micromamba", [
    "create",
    "--quiet",
    "--yes",
    "--prefix",
    prefix,
    "-c",
    "conda-forge",
    ...args,
  ]);
  return prefix;
}

/** Every cargo command gets the same flags, so that each dependency is compiled once. */
export const CARGO_FLAGS = ["--locked", "--workspace", "--features", "custom-protocol"];

/** For our own crates, since `cargo clippy` beside a build would go through every dependency again. */
export const CLIPPY_AS_COMPILER = {
  RUSTC_WORKSPACE_WRAPPER: "clippy-driver",
  CLIPPY_ARGS: "-Dwarnings",
};
