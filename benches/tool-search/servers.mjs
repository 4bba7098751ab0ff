// The published servers whose tool lists the search is measured on. They are only ever asked for
// their tools, and run with no network.
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { repository } from "../../tests/support/programs.mjs";

const UNUSED = "placeholder-for-a-key";

/** By name: the package, its script, and what it needs in order to start. */
export const FIRST = {
  airtable: ["airtable-mcp-server@1.14.0", "dist/main.js", { AIRTABLE_API_KEY: UNUSED }],
  filesystem: ["@modelcontextprotocol/server-filesystem@2026.8.31", "dist/index.js", {}, ["."]],
  git: ["@cyanheads/git-mcp-server@2.15.3", "dist/index.js", { MCP_TRANSPORT_TYPE: "stdio" }],
  github: ["@modelcontextprotocol/server-github@2025.4.8", "dist/index.js"],
  hubspot: ["@hubspot/mcp-server@0.4.0", "dist/index.js", { PRIVATE_APP_ACCESS_TOKEN: UNUSED }],
  kubernetes: ["mcp-server-kubernetes@4.1.7", "dist/index.js"],
  maps: [
    "@modelcontextprotocol/server-google-maps@0.6.2",
    "dist/index.js",
    { GOOGLE_MAPS_API_KEY: UNUSED },
  ],
  memory: ["@modelcontextprotocol/server-memory@2026.8.31", "dist/index.js"],
  notion: ["@notionhq/notion-mcp-server@2.5.2", "bin/cli.mjs"],
  playwright: ["@playwright/mcp@0.0.86", "cli.js"],
  slack: [
    "@modelcontextprotocol/server-slack@2025.4.25",
    "dist/index.js",
    { SLACK_BOT_TOKEN: UNUSED, SLACK_TEAM_ID: "T0" },
  ],
};

/** Added once the ranking was settled, for the tasks in later-tasks.tsv. */
export const LATER = {
  circleci: ["@circleci/mcp-server-circleci@0.20.0", "dist/index.js", { CIRCLECI_TOKEN: UNUSED }],
  sentry: ["@sentry/mcp-server@0.36.0", "dist/index.js", { SENTRY_ACCESS_TOKEN: UNUSED }],
};

const folder = join(repository, ".tools", "tool-search");

export function installServers() {
  const packages = Object.values({ ...FIRST, ...LATER }).map(([name]) => name);
  const stamp = join(folder, "installed");
  if (!existsSync(stamp) || readFileSync(stamp, "utf8") !== packages.join()) {
    const quietly = ["--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"];
    execFileSync("npm", ["install", "--prefix", folder, ...quietly, ...packages]);
    writeFileSync(stamp, packages.join());
  }
}

/** Installs all if need be, and returns the config entries of `servers` by name. */
export function publishedServers(servers) {
  installServers();
  const entry = ([name, script, env = {}, args = []]) => {
    const path = join(folder, "node_modules", name.slice(0, name.lastIndexOf("@")), script);
    return { command: "unshare", args: ["-rn", "node", path, ...args], env, connect_timeout: 300 };
  };
  return Object.fromEntries(Object.entries(servers).map(([name, it]) => [name, entry(it)]));
}
