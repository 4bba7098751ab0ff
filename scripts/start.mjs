// `npm start`: sets everything up, builds both programs and opens the window.
import "./build.mjs";

import { join } from "node:path";

import { run, targetFolder } from "./run.mjs";

run(join(targetFolder, "debug", "hermes-desktop"), process.argv.slice(2));
