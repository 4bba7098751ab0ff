// `npm test`: sets everything up, then runs the linters and the tests. `--full` adds the slow ones.
import { readdirSync } from "node:fs";
import { join } from "node:path";

import {
  CARGO_FLAGS,
  installNodePackages,
  installSystemPackages,
  requireRust,
} from "./prepare.mjs";
import { fail, root, run } from "./run.mjs";
import { installTestTools } from "./test-tools.mjs";

/** Only ends a file of tests that is stuck. */
const STUCK_MS = 20 * 60_000;
/** One of the full tests makes a release build. */
const FULL_STUCK_MS = 90 * 60_000;

function nodeTests(folder, concurrency) {
  const files = readdirSync(join(root, "tests", folder)).filter((it) => it.endsWith(".test.mjs"));
  if (files.length === 0) fail(`There is no test in tests/${folder}.`);
  const flags = [
    "--test",
    "--test-reporter=spec",
    `--test-timeout=${folder === "full" ? FULL_STUCK_MS : STUCK_MS}`,
    `--test-concurrency=${concurrency}`,
  ];
  return [...flags, ...files.map((file) => join("tests", folder, file))];
}

if (process.platform !== "linux") fail("The tests drive the window through WebKitGTK: use Linux.");
requireRust();
installSystemPackages(["app", "tests", "backends"]);
installNodePackages();
installNodePackages(join(root, "tests", "providers"));
installNodePackages(join(root, "tests", "published"));
installTestTools();

run("cargo", ["fmt", "--all", "--check"]);
run("npm", ["run", "lint"]);
run("npm", ["run", "ui:test"]);
run("npm", ["run", "ui:build"]);
// Clippy with warnings denied is the compiler of our own crates, tests and all. `cargo clippy`
// beside a build would go through every dependency a second time.
const clippy = { env: { RUSTC_WORKSPACE_WRAPPER: "clippy-driver", CLIPPY_ARGS: "-Dwarnings" } };
run("cargo", ["build", ...CARGO_FLAGS, "--all-targets"], clippy);
run("cargo", ["test", ...CARGO_FLAGS], clippy);
run("node", nodeTests("command", 2));
run("node", nodeTests("providers", 2));
run("node", nodeTests("published", 1));
const onDisplay = (folder) =>
  run("xvfb-run", ["-a", "dbus-run-session", "--", "node", ...nodeTests(folder, 1)]);
onDisplay("window");
if (process.argv.includes("--full")) onDisplay("full");
