// `npm run bindings`: rewrites the generated files in ui/src/engine from the Rust types and from
// the window's table of commands.
import { run } from "./run.mjs";

run("cargo", ["test", "-p", "hermes-protocol", "--test", "it", "bindings"], {
  env: { UPDATE_BINDINGS: "1" },
});
