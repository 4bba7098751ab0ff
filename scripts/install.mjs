// `node scripts/install.mjs NAME`: installs one thing that the tests need. Programs go to .tools/.
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  readdirSync,
  renameSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";

import { installCrossRust } from "./platforms/cross.mjs";
import { installWine } from "./platforms/wine.mjs";
import { installFromConda, installNodePackages } from "./prepare.mjs";
import { outputOf, root, run, toolsFolder } from "./run.mjs";

const PYTHON_SERVERS = [
  "mcp-server-git==2026.10.19",
  "mcp-server-time==2026.10.19",
  "mcp==2.4.1",
  "uv==0.13.15",
];

const INSTALLERS = {
  "node-packages": () => installNodePackages(),
  "provider-sdks": () => installNodePackages(join(root, "tests", "providers")),
  "published-servers": () => installNodePackages(join(root, "tests", "published")),
  "rust-components": installRustComponents,
  "python-servers": installPythonServers,
  "ssh-server": unpackSshServer,
  node22: installNode22,
  "cross-rust": installCrossRust,
  wine: installWine,
  powershell: () => installFromConda("powershell", "powershell"),
};

mkdirSync(toolsFolder, { recursive: true });
INSTALLERS[process.argv[2]]();

function installRustComponents() {
  for (const [command, component] of [
    ["fmt", "rustfmt"],
    ["clippy", "clippy"],
  ]) {
    if (outputOf("cargo", [command, "--version"]) === null)
      run("rustup", ["component", "add", component]);
  }
}

function installPythonServers() {
  const folder = join(toolsFolder, "python");
  const stamp = join(folder, "installed");
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === PYTHON_SERVERS.join()) return;
  run("python3", ["-m", "venv", folder]);
  run(join(folder, "bin", "pip"), ["install", "--quiet", ...PYTHON_SERVERS]);
  writeFileSync(stamp, PYTHON_SERVERS.join());
}

/** Debian's package would start a server on every address, so it is only unpacked. */
function unpackSshServer() {
  const folder = join(toolsFolder, "openssh-server");
  if (existsSync("/usr/sbin/sshd") || existsSync(folder)) return;
  const download = mkdtempSync(`${folder}-`);
  run("apt-get", ["download", "openssh-server"], { cwd: download });
  run("dpkg-deb", ["-x", join(download, readdirSync(download)[0]), download]);
  renameSync(download, folder);
}

/** For the conformance suite: conda-forge's build, or npm's on a machine with no micromamba. */
function installNode22() {
  const folder = join(toolsFolder, "node22");
  if (parseInt(process.versions.node) >= 22 || existsSync(join(folder, "bin", "node"))) return;
  if (outputOf("micromamba", ["--version"]) !== null) {
    installFromConda("node22", "nodejs=22");
  } else {
    run("npm", ["install", "--global", "--prefix", folder, `node-linux-${process.arch}@22`]);
  }
}
