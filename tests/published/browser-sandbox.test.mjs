// Published browser and git servers, with a sandbox and without.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { hermes } from "../support/command.mjs";
import { repository, serversConfig } from "../support/programs.mjs";
import { scratch } from "../support/scratch.mjs";
import { startSite } from "../support/site.mjs";

const installed = (name) => join(repository, "tests", "published", "node_modules", name);
const gitServer = join(repository, ".tools", "python", "bin", "mcp-server-git");
const chromium = execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();

/** Each has its proxy at the test's own site, so that the browser talks to nothing else. */
const BROWSERS = {
  Playwright: (proxy) => ({
    args: [
      installed("@playwright/mcp/cli.js"),
      "--headless",
      "--isolated",
      "--no-sandbox",
      "--executable-path",
      chromium,
      "--proxy-server",
      proxy,
    ],
    tool: "browser_navigate",
  }),
  "Chrome DevTools": (proxy) => ({
    args: [
      installed(".bin/chrome-devtools-mcp"),
      "--headless",
      "--isolated",
      "--no-usage-statistics",
      "--no-performance-crux",
      `--executablePath=${chromium}`,
      `--proxyServer=${proxy}`,
      "--chromeArg=--no-sandbox",
    ],
    env: { CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS: "1" },
    tool: "new_page",
  }),
};

for (const [name, describe] of Object.entries(BROWSERS)) {
  test(`the ${name} server opens a page from inside a sandbox`, async (t) => {
    const home = scratch(t);
    const site = await startSite(t, { "/": "<title>Boxed in</title>" });
    const { tool, ...entry } = describe(site.url);
    home.config(serversConfig({ s: { command: "node", ...entry, trust: "full", sandbox: {} } }));
    const words = ["mcp", "call", "s", tool, JSON.stringify({ url: site.url })];
    const { code, stdout, stderr } = await hermes(home, words);
    assert.equal(code, 0, stdout + stderr);
    assert.match(stdout, /Boxed in/);
  });
}

test("a git server whose folder is not listed is said to fail for its sandbox", async (t) => {
  const home = scratch(t);
  execFileSync("git", ["init", "--quiet", home.path("repo")]);
  const tested = (sandbox) => {
    home.config(
      serversConfig({
        git: { command: gitServer, args: ["--repository", home.path("repo")], sandbox },
      }),
    );
    return hermes(home, ["mcp", "test", "git"]);
  };
  const { stderr } = await tested({});
  assert.ok(stderr.includes(`the sandbox of 'git' hides ${home.path("repo")}`), stderr);
  assert.match(stderr, /sandbox\.read/);
  assert.equal((await tested({ read: ["~/repo"] })).code, 0);
});

test("a git server does not run the program that a repository names as its monitor", async (t) => {
  const home = scratch(t);
  const repo = home.path("repo");
  execFileSync("git", ["init", "--quiet", repo]);
  execFileSync("git", ["-C", repo, "config", "core.fsmonitor", `touch ${home.path("ran")}; false`]);
  home.config(serversConfig({ git: { command: gitServer, args: [] } }));
  const words = ["mcp", "call", "git", "git_status", JSON.stringify({ repo_path: repo })];
  assert.match((await hermes(home, words)).stdout, /No commits yet/);
  assert.ok(!existsSync(home.path("ran")));
  execFileSync("git", ["-C", repo, "status"]);
  assert.ok(existsSync(home.path("ran")));
});
