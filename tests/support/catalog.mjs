import { scriptedServer } from "./programs.mjs";

/** Gives a scratch home a catalog of its own. Each entry is a manifest, less what goes without saying. */
export function writeCatalog(home, entries) {
  for (const [name, rest] of Object.entries(entries)) {
    const manifest = { manifest_version: 1, name, description: `The ${name} server`, ...rest };
    home.write(`catalog/${name}/manifest.yaml`, JSON.stringify(manifest));
  }
  home.env.HERMES_OPTIONAL_MCPS = home.path("catalog");
}

/** The `transport` of a manifest for scripted-server.mjs. */
export const scriptedTransport = (options) => ({ type: "stdio", ...scriptedServer(options) });
