// The terminal backends in real containers, from an image of busybox that is built here.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { chmodSync, copyFileSync, existsSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { chownSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { installSystemPackages } from "../../scripts/prepare.mjs";
import { startAgent } from "../support/backends/agent.mjs";
import { checkContract } from "../support/backends/contract.mjs";
import { isEmpty } from "../support/backends/sandbox.mjs";
import { repository } from "../support/programs.mjs";
import { scratch } from "../support/scratch.mjs";

const IMAGE = "localhost/hermes-busybox";
const folder = "/workspace";

installSystemPackages(["containers"]);

const outputOf = (program, args, env) => execFileSync(program, args, { env, encoding: "utf8" });

function buildRoot(store) {
  for (const name of ["bin", "tmp", "proc", "sys", "dev", "root", "workspace"]) {
    mkdirSync(store.path(`image/${name}`), { recursive: true });
  }
  const busybox = outputOf("sh", ["-c", "command -v busybox"]).trim();
  copyFileSync(busybox, store.path("image/bin/busybox"));
  for (const name of outputOf(busybox, ["--list"]).trim().split("\n")) {
    if (name !== "busybox") symlinkSync("busybox", store.path(`image/bin/${name}`));
  }
  // For `pty`: Debian's busybox has no `script`.
  const script = outputOf("sh", ["-c", "command -v script"]).trim();
  for (const path of [script, ...outputOf("ldd", [script]).match(/\/\S+/g)]) {
    store.write(`image${path}`, readFileSync(path));
    chmodSync(store.path(`image${path}`), 0o755);
  }
  store.write("image/etc/passwd", "root:x:0:0::/root:/bin/sh\n");
  store.write("image/etc/group", "root:x:0:\n");
  return store.path("image");
}

/** Podman with a store of its own, so that the user's images and containers are left alone. */
function podman(t) {
  const store = scratch(t);
  const storage = `[storage]\ndriver = "vfs"\ngraphroot = "${store.path("graph")}"\nrunroot = "${store.path("run")}"\n`;
  const env = { CONTAINERS_STORAGE_CONF: store.write("storage.conf", storage) };
  const run = (...args) => outputOf("podman", args, { ...store.env, ...env });
  outputOf("tar", ["-C", buildRoot(store), "-cf", store.path("image.tar"), "."]);
  run("import", "-q", store.path("image.tar"), IMAGE);
  const terminal = {
    backend: "docker",
    docker_program: "podman",
    docker_image: IMAGE,
    docker_network: false,
    docker_extra_args: "--runtime runc --ulimit nofile=1024:1024 --ulimit nproc=1024:1024",
  };
  return { terminal, env, folder, isClean: () => run("ps", "-aq") === "" };
}

function installApptainer() {
  const prefix = join(repository, ".tools", "apptainer");
  if (!existsSync(join(prefix, "bin", "apptainer"))) {
    outputOf("micromamba", ["create", "-qy", "-p", prefix, "-c", "conda-forge", "apptainer"]);
  }
  return join(prefix, "bin");
}

test("the contract holds in Podman", async (t) => {
  const site = podman(t);
  await checkContract(t, () => site);
});

test("the contract holds in Apptainer", async (t) => {
  const store = scratch(t);
  const PATH = `${process.env.PATH}:${installApptainer()}`;
  const terminal = { backend: "singularity", singularity_image: store.path("image.sif") };
  const build = ["-q", "build", terminal.singularity_image, buildRoot(store)];
  outputOf("apptainer", build, { ...store.env, PATH, APPTAINER_CONFIGDIR: store.path("config") });
  await checkContract(t, (home) => {
    mkdirSync(home.path("tmp"));
    const env = { PATH, TMPDIR: home.path("tmp"), APPTAINER_CONFIGDIR: home.path("apptainer") };
    const list = () => outputOf("apptainer", ["instance", "list"], { ...home.env, ...env });
    const isClean = () => !list().includes("hermes-") && isEmpty(env.TMPDIR);
    return { terminal, env, folder, isClean };
  });
});

test("a container has its limits, sees only what it is given, and keeps /workspace", async (t) => {
  const home = scratch(t);
  const site = podman(t);
  const runWith = async (keys, command) => {
    const agent = await startAgent(home, { ...site, terminal: { ...site.terminal, ...keys } });
    const result = await agent.run(command);
    await agent.finish();
    return result.replace(/\n?\[exit code 0]$/, "");
  };
  home.write("mine.txt", "mine");
  const limits = { container_memory: 256, container_cpu: 0.5, docker_env: { COLOUR: "teal" } };
  const read = (v2, v1) => `cat /sys/fs/cgroup/${v2} 2>/dev/null || cat /sys/fs/cgroup/${v1}`;
  const probes = [
    read("memory.max", "memory/memory.limit_in_bytes"),
    read("cpu.max", "cpu/cpu.cfs_quota_us"),
    `echo $COLOUR; ls /sys/class/net; ls; test ! -e ${home.root} && touch kept /lost`,
  ];
  assert.match(await runWith(limits, probes.join("\n")), /^268435456\n50000\b.*\nteal\nlo$/);
  assert.equal(await runWith({}, "ls; test ! -e /lost"), "kept");
  assert.equal(await runWith({ container_persistent: false }, "ls"), "");
  const mounted = "cp mine.txt copy.txt; find . -name '*.yaml' -o -name '*.db'";
  assert.equal(await runWith({ docker_mount_cwd_to_workspace: true }, mounted), "");
  assert.equal(readFileSync(home.path("copy.txt"), "utf8"), "mine");

  const missing = { docker_extra_args: "--pull never", docker_image: "localhost/missing" };
  assert.match(await runWith(missing, "touch ran"), /docker backend is not available.*missing/);
  assert.ok(site.isClean() && !existsSync(home.path("ran")));
});

test("what a container writes in a mounted project belongs to the project's owner", async (t) => {
  const home = scratch(t);
  const site = podman(t);
  home.write("project/.keep");
  // For root, Podman is a root engine like Docker's. For any other user it is rootless.
  if (process.getuid() === 0) chownSync(home.path("project"), 4321, 8765);
  const keys = { cwd: home.path("project"), docker_mount_cwd_to_workspace: true };
  const agent = await startAgent(home, { ...site, terminal: { ...site.terminal, ...keys } });
  assert.equal(await agent.run("mkdir made && touch ~/cache"), "[exit code 0]");
  await agent.call("write_file", { path: "written", content: "text" });
  await agent.finish();
  const ownerOf = (name) => {
    const { uid, gid } = statSync(home.path(`project/${name}`));
    return [uid, gid];
  };
  assert.deepEqual([ownerOf("made"), ownerOf("written")], [ownerOf("."), ownerOf(".")]);
  assert.ok(site.isClean());
});
