// `hermes update` replaces itself through the installer. Only a dev build takes our key.
import assert from "node:assert/strict";
import { createHash, generateKeyPairSync, sign } from "node:crypto";
import { appendFileSync, readFileSync, statSync } from "node:fs";
import { test } from "node:test";

import { start } from "../../support/command.mjs";
import { scratch } from "../../support/scratch.mjs";
import { startSite } from "../../support/site.mjs";
import { installInto } from "./installer.mjs";

/** A new key and its signature, in minisign's format. Tauri's signer is not there under Wine. */
function signed(bytes, version) {
  const { publicKey, privateKey } = generateKeyPairSync("ed25519");
  const base64 = (...parts) => Buffer.concat(parts.map((it) => Buffer.from(it))).toString("base64");
  const file = (...lines) => base64(["untrusted comment: test", ...lines].join("\n"));
  const key = publicKey.export({ type: "spki", format: "der" }).subarray(-32);
  const signature = sign(null, createHash("blake2b512").update(bytes).digest(), privateKey);
  const comment = `version:${version}`;
  const overall = sign(null, Buffer.concat([signature, Buffer.from(comment)]), privateKey);
  return {
    key: file(base64("Ed", "key's id", key)),
    signature: file(
      base64("ED", "key's id", signature),
      `trusted comment: ${comment}`,
      base64(overall),
    ),
  };
}

test("it installs a signed release over itself, and refuses another key's", async (t) => {
  const home = scratch(t);
  installInto(home.path("Hermes 日本"));
  const command = home.path("Hermes 日本/hermes.exe");
  const { size } = statSync(command);
  appendFileSync(command, "older");

  const body = readFileSync(process.env.INSTALLER);
  const { key, signature } = signed(body, "99.0.0");
  const pages = { "/setup.exe": { body } };
  const { url } = await startSite(t, pages);
  const platforms = { "windows-x86_64-nsis": { url: `${url}/setup.exe`, signature } };
  pages["/latest.json"] = { json: { version: "99.0.0", platforms } };
  const update = (key) => {
    const env = { HERMES_UPDATE_URL: `${url}/latest.json`, HERMES_UPDATE_PUBLIC_KEY: key };
    return start(home, command, ["update", "--yes"], env).ended;
  };

  assert.match((await update(signed("", "").key)).stderr, /signature/);
  assert.notEqual(statSync(command).size, size);
  const { code, stderr } = await update(key);
  assert.equal(code, 0, stderr);
  assert.equal(statSync(command).size, size);
});
