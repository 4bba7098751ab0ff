// `npm run docs`: rewrites the generated parts of docs/configuration.md and docs/command.md.
import { run } from "./run.mjs";

const env = { UPDATE_DOCS: "1" };
run("cargo", ["test", "-p", "hermes-config", "--test", "it", "manual"], { env });
run("cargo", ["build", "-p", "hermes-cli"]);
run("node", ["--test", "tests/command/manual.test.mjs"], { env });
