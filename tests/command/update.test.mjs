// The upgrades here are real ones by git and cargo, of a crate that has our names and no
// dependencies. Once cargo has installed it, the built `hermes` is put in its place.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { test } from "node:test";

import { start } from "../support/command.mjs";
import { programFolder } from "../support/program-folder.mjs";
import { hermesProgram } from "../support/programs.mjs";
import { scratch } from "../support/scratch.mjs";

const MANIFEST = `[package]\nname = "hermes-cli"\nedition = "2024"\nversion = "0.1.0"
[[bin]]\nname = "hermes"\npath = "main.rs"\n`;

function setUp(t) {
  const home = scratch(t);
  const programs = programFolder(home);
  const env = {
    ...home.env,
    RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(homedir(), ".rustup"),
    CARGO_HOME: home.path(".cargo"),
  };
  const run = (program, ...args) =>
    execFileSync(program, args, { cwd: home.root, env, encoding: "utf8", stdio: "pipe" });
  const origin = home.path("origin");
  const git = (...args) => run("git", "-C", origin, ...args);
  const publish = (words) => {
    home.write("origin/crates/cli/main.rs", `fn main() { print!("${words}"); }`);
    git("add", ".");
    git("-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "-m", words);
  };
  home.write("origin/Cargo.toml", '[workspace]\nmembers = ["crates/cli"]\nresolver = "3"\n');
  home.write("origin/crates/cli/Cargo.toml", MANIFEST);
  home.write("origin/crates/cli/main.rs");
  run("cargo", "generate-lockfile", "--manifest-path", join(origin, "Cargo.toml"));
  git("init", "--initial-branch=stable");
  publish("older");
  const update = (program, ...args) => start(home, program, ["update", ...args], env).ended;
  return { home, programs, origin, run, git, publish, update };
}

test("what cargo installed from git is updated from the same branch, after a yes", async (t) => {
  const { programs, origin, run, git, publish, update } = setUp(t);
  const root = join(programs.root, "my tools");
  const url = `file://${origin}`;
  run("cargo", "install", "--debug", "--root", root, "--git", url, "--branch", "stable");
  const installed = programs.place(hermesProgram, "my tools/bin");
  publish("newer");
  git("switch", "--create", "unstable");
  publish("unstable");

  const shown = await update(installed);
  const line = `cargo install --locked --root '${root}' --debug --git ${url} '--branch=stable' hermes-cli`;
  assert.ok(shown.stdout.includes(`\n  ${line}\n`), shown.stdout);
  assert.match(run(installed, "--version"), /^hermes \d/);
  assert.match((await update(installed, "some.deb")).stderr, /did not come from a package/);

  const { code, stderr } = await update(installed, "--yes");
  assert.equal(code, 0, stderr);
  assert.equal(run(installed), "newer");
});

test("what cargo installed from a folder is pulled first, and the user's edits stop it", async (t) => {
  const { home, programs, origin, run, publish, update } = setUp(t);
  run("git", "clone", origin, "clone");
  run("cargo", "install", "--root", programs.root, "--path", "clone/crates/cli");
  const installed = programs.place(hermesProgram, "bin");
  publish("newer");

  home.write("clone/crates/cli/main.rs", "// Mine");
  const refused = await update(installed, "--yes");
  assert.equal(refused.code, 1);
  assert.match(refused.stderr, /pull --ff-only` failed/);
  assert.equal(home.read("clone/crates/cli/main.rs"), "// Mine");
  run("git", "-C", "clone", "checkout", ".");

  renameSync(home.path("clone"), home.path("moved"));
  assert.match((await update(installed)).stdout, /which is gone.*git pull/s);
  renameSync(home.path("moved"), home.path("clone"));

  assert.equal((await update(installed, "--yes")).code, 0);
  assert.equal(run(installed), "newer");
});

test("a checkout is pulled and built again", async (t) => {
  const { programs, origin, run, publish, update } = setUp(t);
  const checkout = join(programs.root, "checkout");
  run("git", "clone", origin, checkout);
  const built = programs.place(hermesProgram, "checkout/target/debug");
  publish("newer");

  writeFileSync(`${built}-desktop`, "");
  assert.ok((await update(built)).stdout.includes(`npm --prefix ${checkout} run build\n`));
  renameSync(`${built}-desktop`, `${built}-elsewhere`);
  assert.equal((await update(built, "--yes")).code, 0);
  assert.equal(run(built), "newer");
});

test("the macOS app, the Windows installer and a stray copy say what to do", async (t) => {
  const home = scratch(t);
  const { root, place } = programFolder(home);
  const advice = async (folder, ...args) => {
    const { code, stdout } = await start(home, place(hermesProgram, folder), ["update", ...args])
      .ended;
    assert.equal(code, 0);
    return stdout;
  };
  const image = home.write("Hermes.dmg");
  const installer = home.write("setup.exe");
  const app = await advice("Hermes MCP.app/Contents/MacOS", image);
  assert.ok(
    app.includes(`the app ${root}/Hermes MCP.app.`) && app.includes(`  open ${image}\n`),
    app,
  );

  const uninstaller = join(root, "Local/Hermes MCP/uninstall.exe");
  mkdirSync(dirname(uninstaller), { recursive: true });
  writeFileSync(uninstaller, "");
  assert.match(await advice("Local/Hermes MCP", installer), /Windows installer.*setup\.exe\nQuit/s);

  assert.match(await advice("some/where"), /cannot tell how it was installed.*git pull/s);
});
