import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";

import { repository } from "../programs.mjs";
import { isEmpty, machineAt } from "./sandbox.mjs";

const UNPACKED = join(repository, ".tools", "openssh-server");
/** Not its own path, which may lie in the machine's /tmp, and that must end up empty. */
const MOUNTED = "/openssh";

/** Where the programs are that newer versions of an unpacked sshd are split into. */
function partsOf(root, mounted) {
  const parts = { SshdSessionPath: "sshd-session", SshdAuthPath: "sshd-auth" };
  return Object.entries(parts)
    .map(([option, name]) => [option, join("usr/lib/openssh", name)])
    .filter(([, path]) => existsSync(join(root, path)))
    .map(([option, path]) => `${option} ${join(mounted, path)}`);
}

/**
 * OpenSSH's own server on loopback, one for each connection, on a machine whose only user is `ada`.
 * Gives a site for the contract, with the number of `connections()` so far.
 */
export async function startSshd(home) {
  for (const name of ["host", "user"]) {
    execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", home.path(`${name}-key`)]);
  }
  const [root, mounted] = existsSync(UNPACKED) ? [UNPACKED, MOUNTED] : ["/", "/"];
  home.write("sshd/host-key", home.read("host-key"));
  chmodSync(home.path("sshd/host-key"), 0o600);
  home.write("sshd/authorized", home.read("user-key.pub"));
  const options = ["HostKey /sshd/host-key", "AuthorizedKeysFile /sshd/authorized"];
  home.write(
    "sshd/config",
    [...options, "StrictModes no", "UsePAM no", ...partsOf(root, mounted)].join("\n"),
  );
  const users = home.write("sshd/passwd", "ada:x:4242:4242::/workspace:/bin/sh\n");
  const machine = [
    ...machineAt(home.path("remote")),
    ...["--unshare-user", "--uid", "4242", "--gid", "4242", "--ro-bind", users, "/etc/passwd"],
    ...["--ro-bind", home.path("sshd"), "/sshd"],
    ...(root === "/" ? [] : ["--ro-bind", root, mounted]),
  ];

  let connections = 0;
  let open = 0;
  const server = createServer({ pauseOnConnect: true }, (socket) => {
    connections += 1;
    open += 1;
    const sshd = [join(mounted, "usr/sbin/sshd"), "-i", "-q", "-f", "/sshd/config"];
    const child = spawn("bwrap", [...machine, ...sshd], { stdio: [socket, socket, "inherit"] });
    child.on("exit", () => (open -= 1));
    socket.destroy();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  home.after(() => server.close());
  const { port } = server.address();

  // ssh looks for its files in the account's home, not in $HOME. The user has turned checks off.
  const known = home.write("known_hosts", `[127.0.0.1]:${port} ${home.read("host-key.pub")}`);
  const config = home.write(
    "ssh-config",
    `UserKnownHostsFile ${known}\nStrictHostKeyChecking no\nIdentityAgent none\nIdentitiesOnly yes\n`,
  );
  const ssh = execFileSync("sh", ["-c", "command -v ssh"], { encoding: "utf8" }).trim();
  chmodSync(home.write("bin/ssh", `#!/bin/sh\nexec ${ssh} -F ${config} "$@"\n`), 0o755);
  return {
    terminal: {
      backend: "ssh",
      ssh_host: "127.0.0.1",
      ssh_port: port,
      ssh_user: "ada",
      ssh_key: home.path("user-key"),
    },
    env: { PATH: `${home.path("bin")}:${process.env.PATH}` },
    folder: "/workspace",
    connections: () => connections,
    isClean: () => open === 0 && isEmpty(home.path("remote/tmp")),
  };
}
