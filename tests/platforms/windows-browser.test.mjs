// No browser runs under Wine, so a script stands in for one, and takes its pipes as Chromium does.
import assert from "node:assert/strict";
import { test } from "node:test";

import { hermes } from "../support/command.mjs";
import { scratch } from "../support/scratch.mjs";
import { allowing, startSite } from "../support/site.mjs";
import { withTools } from "../support/tool-calls.mjs";

const BROWSER = `import json, msvcrt, os, sys
pipes = next(it for it in sys.argv if it.startswith("--remote-debugging-io-pipes="))
commands, replies = (msvcrt.open_osfhandle(int(it), os.O_BINARY) for it in pipes.split("=")[1].split(","))
call = json.loads(os.read(commands, 65536).rstrip(b"\\0"))
flags = [it.split("=")[0] for it in sys.argv if it.startswith("--remote-debugging")]
reply = {"id": call["id"], "error": {"message": " ".join([call["method"], *flags])}}
os.write(replies, json.dumps(reply).encode() + b"\\0")
os.read(commands, 1)
`;

test("Edge is found where Windows installs it", async (t) => {
  const home = scratch(t);
  const folders = ["ProgramFiles", "ProgramFiles(x86)", "LOCALAPPDATA"];
  const env = Object.fromEntries(folders.map((name) => [name, home.path(name)]));
  const listed = async () => (await hermes(home, ["tools", "list"], { env })).stdout;
  assert.match(await listed(), /microsoft-edge/);
  home.write("LOCALAPPDATA/Microsoft/Edge/Application/msedge.exe");
  assert.doesNotMatch(await listed(), /microsoft-edge/);
});

test("the browser is controlled through pipes, and has no port", async (t) => {
  const site = await startSite(t);
  const programs = scratch(t);
  const program = programs.write(
    "browser.cmd",
    `@python "${programs.write("browser.py", BROWSER)}" %*`,
  );
  const config = `${allowing(site.host)}browser: ${JSON.stringify({ program })}\n`;
  await withTools(t, { config }, async (call) => {
    assert.match(
      await call("browser_navigate", { url: site.url }),
      /createBrowserContext --remote-debugging-pipe --remote-debugging-io-pipes\./,
    );
  });
});
