import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync } from "node:fs";
import { rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";

import { NO_KEYRING } from "./keyring.mjs";
import { until } from "./waiting.mjs";

function isDeleted(folder) {
  try {
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
    return true;
  } catch (error) {
    // Windows keeps a folder for as long as a program works in it.
    if (!["ENOTEMPTY", "EBUSY", "EPERM"].includes(error.code)) throw error;
    return false;
  }
}

/** A Windows user at home in `root`, who has no Git. */
function windowsEnv(root) {
  const folders = process.env.PATH.split(delimiter);
  const hasGit = (folder) => ["git.exe", "bash.exe"].some((it) => existsSync(join(folder, it)));
  return {
    PATH: folders.filter((it) => /system32/i.test(it) || !hasGit(it)).join(delimiter),
    PATHEXT: process.env.PATHEXT,
    COMSPEC: process.env.COMSPEC,
    USERPROFILE: root,
    APPDATA: join(root, "AppData", "Roaming"),
    LOCALAPPDATA: join(root, "AppData", "Local"),
  };
}

/**
 * A folder that is deleted when test `t` ends. It stands in for the user's home folder, and holds
 * a Hermes home. `env` is the environment of a program that should see nothing else.
 */
export function scratch(t) {
  const root = realpathSync.native(mkdtempSync(join(tmpdir(), "hermes-test-")));
  const lastActions = [];
  // They come first, since a program that still runs may write into what is being deleted.
  t.after(async () => {
    for (const action of lastActions) await action();
    // One that has lost its terminal saves what it has before it ends.
    await until("the scratch folder is deleted", () => isDeleted(root));
  });
  const path = (name) => join(root, name);
  const read = (name) => readFileSync(path(name), "utf8");
  const write = (name, content = "") => {
    mkdirSync(dirname(path(name)), { recursive: true });
    writeFileSync(path(name), content);
    return path(name);
  };
  const journal = (name) =>
    existsSync(path(name)) ? read(name).split("\n").slice(0, -1).map(JSON.parse) : [];
  const toolCalls = (name = "journal") =>
    journal(name).filter(({ method }) => method === "tools/call");
  return {
    root,
    after: (action) => lastActions.push(action),
    path,
    read,
    write,
    config: (text) => write(".hermes/config.yaml", text),
    /** What a scripted server with `journal: path(name)` has recorded. */
    journal,
    /** The tool calls among those records. */
    toolCalls,
    calledTools: () => toolCalls().map(({ params }) => params.name),
    env: {
      PATH: process.env.PATH,
      HOME: root,
      ...NO_KEYRING,
      ...(process.platform === "win32" && windowsEnv(root)),
      HERMES_HOME: path(".hermes"),
      // Set-up looks for local model servers at these addresses: none, unless a test names its own.
      HERMES_LOCAL_SERVERS: "",
    },
  };
}
