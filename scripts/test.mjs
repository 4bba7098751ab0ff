// `npm test [-- STAGE-OR-PATH… --jobs N]`: sets everything up, then runs the linters and the tests.
// `--full` adds tests/full and the other systems, and runs the window tests with WebKit as users get it.
import { readFileSync, readdirSync } from "node:fs";
import { availableParallelism } from "node:os";
import { dirname, join, relative } from "node:path";
import { parseArgs } from "node:util";

import { MACOS, WINDOWS, crossCargo } from "./platforms/cross.mjs";
import { platformTests, testThisSystem } from "./platforms/native.mjs";
import { STAND_IN_BUILD, wineEnv } from "./platforms/wine.mjs";
import { CARGO_FLAGS, CLIPPY_AS_COMPILER, installSystemPackages, requireRust } from "./prepare.mjs";
import { fail, outputOf, root, toolsFolder } from "./run.mjs";
import { runSteps } from "./steps.mjs";

/** These start first, so that the run does not end with one of them on a single core. */
const SLOWEST = [
  "crates/app/tests",
  "crates/mcp/tests",
  "tests/command/backends",
  "tests/command/browser",
  "tests/window/chat",
  "tests/window/sessions",
];

/** What some steps must not share, by the start of their names. */
const LIMITS = {
  // The official suite times a reconnection.
  "tests/published/conformance": { alone: true },
  // Unlike the rest of tests/full, these are only slow.
  "tests/full/500-turns": { alone: false },
  "tests/full/cloud-backends": { alone: false },
  "tests/full/example-apps": { alone: false },
  "tests/full/installs": { alone: false },
  "tests/full/tour": { alone: false },
  // These listen on the fixed port of a sign-in's callback.
  "crates/oauth/tests": { lock: "callback" },
  "tests/command/sign-in": { lock: "callback" },
  "tests/window/sign-in": { lock: "callback" },
};

const { values: flags, positionals: chosen } = parseArgs({
  allowPositionals: true,
  options: { full: { type: "boolean" }, jobs: { type: "string" } },
});
// Most tests wait for about as long as they compute.
const jobs = Number(flags.jobs ?? 2 * availableParallelism());
if (!(jobs >= 1)) fail("--jobs takes the number of steps that may run at once.");
requireRust();
if (process.platform !== "linux") {
  if (chosen.join() !== "platforms") {
    fail("The tests drive the window through WebKitGTK: use Linux, or `npm run test:platforms`.");
  }
  testThisSystem();
  process.exit();
}

const step = (stage, name, words, more) => ({ stage, name, command: () => words, ...more });
const install = (name) => step("install", `install ${name}`, ["node", "scripts/install.mjs", name]);
const tool = (name) => join(root, "node_modules", ".bin", name);

const nodePackages = install("node-packages");
const rustComponents = install("rust-components");
const pythonServers = install("python-servers");
const sshServer = install("ssh-server");
const node22 = install("node22");
const providerSdks = install("provider-sdks");
const publishedServers = install("published-servers");

const needsNode = { needs: [nodePackages] };
const page = step("build", "build the page", ["npm", "run", "ui:build"], needsNode);

/** The path of each Rust test program, by the path of its source. The build fills it in. */
const testPrograms = new Map();
const examples = flags.full ? ["--examples"] : ["--example", "conformance_client"];
const targets = ["--bins", "--tests", ...examples, "--message-format=json-render-diagnostics"];
const build = step("build", "build Rust", ["cargo", "build", ...CARGO_FLAGS, ...targets], {
  needs: [page, rustComponents],
  env: CLIPPY_AS_COMPILER,
  timeoutMinutes: 90,
  check(output) {
    for (const line of output.match(/^\{"reason":"compiler-artifact".*/gm)) {
      const { target, profile, executable } = JSON.parse(line);
      if (profile.test) testPrograms.set(target.src_path, executable);
    }
  },
});

function countPassed(output, pattern, ifNone) {
  const passed = Number([...output.matchAll(pattern)].at(-1)?.[1] ?? 0);
  if (passed === 0) throw new Error(ifNone);
  return passed;
}

/** With `test = false`, a test in the crate's own source would silently never run. */
function refuseHiddenTests({ src_path }) {
  const folder = dirname(src_path);
  for (const file of readdirSync(folder, { recursive: true }).filter((it) => it.endsWith(".rs"))) {
    if (!/#\[(tokio::)?test\b/.test(readFileSync(join(folder, file), "utf8"))) continue;
    const path = relative(root, join(folder, file));
    fail(`${path} has a test that never runs. Move it to tests/it, or remove \`test = false\`.`);
  }
}

function rustTests() {
  const metadata = outputOf("cargo", ["metadata", "--no-deps", "--format-version=1"]);
  if (metadata === null) fail("Cargo cannot read the workspace. `cargo metadata` says why.");
  return JSON.parse(metadata).packages.flatMap(({ manifest_path, targets }) => {
    const isSource = ({ kind }) => kind.includes("lib") || kind.includes("bin");
    if (!targets.some((it) => isSource(it) && it.test)) {
      targets.filter(isSource).forEach(refuseHiddenTests);
    }
    const isEmpty = "it has no test. Remove it, or give it `test = false` in its Cargo.toml";
    return targets
      .filter(({ test }) => test)
      .map(({ src_path }) => ({
        stage: "rust",
        name: relative(root, src_path),
        command: () => [testPrograms.get(src_path)],
        cwd: dirname(manifest_path),
        needs: [build],
        check: (output) => countPassed(output, /^test result: ok. (\d+) passed/gm, isEmpty),
      }));
  });
}

function countNodeTests(output) {
  if (/^ℹ todo [1-9]/m.test(output)) throw new Error("a test is marked todo");
  return countPassed(output, /^ℹ pass (\d+)/gm, "no test has passed");
}

/** A step for each file in tests/`stage`. Each that opens windows gets a display of its own. */
function nodeTests(stage, needs, { hasWindows, ...more } = {}) {
  const files = readdirSync(join(root, "tests", stage)).filter((it) => it.endsWith(".test.mjs"));
  if (files.length === 0) fail(`There is no test in tests/${stage}.`);
  // By default an X server restarts between two windows, and may drop the second one's connection.
  const display = hasWindows ? ["xvfb-run", "-a", "-s", "-noreset -screen 0 1280x1024x24"] : [];
  return files.map((file) => {
    const path = join("tests", stage, file);
    return step(stage, path, [...display, "node", "--test-reporter=spec", path], {
      needs: [build, ...needs],
      env: { NO_COLOR: "1", ...(flags.full && { WEBKIT_AS_SHIPPED: "1" }) },
      check: countNodeTests,
      ...more,
    });
  });
}

/** Lints the code of Windows and macOS, builds the former, and tests it under Wine. */
function platformSteps() {
  const crossRust = install("cross-rust");
  const cargo = (name, ...words) => ({
    stage: "platforms",
    name,
    command: () => crossCargo(...words),
    needs: [page, rustComponents, crossRust],
    env: CLIPPY_AS_COMPILER,
    alone: true,
    timeoutMinutes: 90,
  });
  const windows = cargo("build for Windows", WINDOWS, "build", "--bins");
  const makeInstaller = step("platforms", "build the installer's stand-in", STAND_IN_BUILD, {
    needs: [windows],
  });
  const wine = install("wine");
  const underWine = (path) =>
    step("platforms", path, ["wine", "node.exe", "--test-reporter=spec", path], {
      needs: [makeInstaller, wine],
      env: { ...wineEnv, NO_COLOR: "1" },
      check: countNodeTests,
    });
  // The installer keeps its one folder in the registry.
  const installer = (name) => ({
    ...underWine(`tests/platforms/installer/${name}.test.mjs`),
    lock: "installer",
  });
  // No Mac runs these here, so Linux keeps them working.
  const powershell = install("powershell");
  const onLinux = (path) =>
    step("platforms", `${path} on Linux`, ["node", "--test-reporter=spec", path], {
      needs: [build, powershell],
      env: { NO_COLOR: "1", PATH: `${process.env.PATH}:${join(toolsFolder, "powershell", "bin")}` },
      check: countNodeTests,
    });
  return [
    cargo("lint for macOS", MACOS, "check"),
    ...platformTests("linux").map(onLinux),
    ...platformTests("win32").map(underWine),
    ...["install", "update"].map(installer),
  ];
}

const allTools = [pythonServers, sshServer, node22, publishedServers];
const steps = [
  step("lint", "eslint", [tool("eslint"), "--max-warnings", "0", "."], needsNode),
  step("lint", "prettier", [tool("prettier"), "--check", "."], needsNode),
  step("lint", "tsc", [tool("tsc"), "-p", "ui"], needsNode),
  step("lint", "rustfmt", ["cargo", "fmt", "--all", "--check"], { needs: [rustComponents] }),
  step("ui", "vitest", ["npm", "run", "ui:test"], {
    ...needsNode,
    env: { NO_COLOR: "1" },
    check: (output) => countPassed(output, /^ +Tests +(\d+) passed/gm, "it has no test"),
  }),
  ...nodeTests("window", [], { hasWindows: true }),
  ...nodeTests("published", [pythonServers, node22, publishedServers]),
  ...nodeTests("providers", [providerSdks]),
  ...nodeTests("command", [sshServer]),
  ...rustTests(),
  ...platformSteps(),
  // These install system packages, make release builds and measure memory.
  ...nodeTests("full", allTools, { hasWindows: true, alone: true, timeoutMinutes: 90 }),
];

function stepsCalled(word) {
  const found = steps.filter(({ stage, name }) => word === stage || name.startsWith(word));
  if (found.length > 0) return found;
  const stages = [...new Set(steps.map(({ stage }) => stage))].join(", ");
  return fail(
    `No step is called "${word}". Give the path of a test file or a crate, or ${stages}.`,
  );
}

for (const [path, limit] of Object.entries(LIMITS)) {
  for (const limited of stepsCalled(path)) Object.assign(limited, limit);
}
const everything = steps.filter(
  ({ stage }) => flags.full || !["platforms", "full"].includes(stage),
);
const wanted = chosen.length > 0 ? chosen.flatMap(stepsCalled) : everything;
const isCross = wanted.some(({ stage }) => stage === "platforms");
installSystemPackages(["app", "tests", "backends", ...(isCross ? ["windows"] : [])]);
const first = SLOWEST.flatMap(stepsCalled).filter((it) => wanted.includes(it));
process.exitCode = (await runSteps([...first, ...wanted], jobs)) ? 0 : 1;
