import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { dirname, join } from "node:path";
import { Readable } from "node:stream";
import { test } from "node:test";

import { signFile, takeSigner } from "../../scripts/sign.mjs";
import { appImage } from "../support/appimage.mjs";
import { start } from "../support/command.mjs";
import { programFolder } from "../support/program-folder.mjs";
import { hermesProgram, repository } from "../support/programs.mjs";
import { APPIMAGE_HEAD, installedDeb, NEWER, newKeys, releaseSite } from "../support/releases.mjs";
import { scratch } from "../support/scratch.mjs";
import { redirectTo } from "../support/site.mjs";

const VERSION = execFileSync(hermesProgram, ["--version"], { encoding: "utf8" }).match(/\d\S+/)[0];
const NEW_IMAGE = `${APPIMAGE_HEAD} and the rest`;

async function withAppImage(t, notes) {
  const home = scratch(t);
  const image = appImage(home);
  const releases = await releaseSite(t, home, notes);
  home.write("bundle/appimage/built.AppImage", NEW_IMAGE);
  const update = (args, env = releases.env) =>
    start(home, image.file, ["--command", "update", ...args], env).ended;
  return { home, image, update, ...releases };
}

/** A server whose every answer goes on for ever. */
async function endlessServer(t) {
  const server = createServer((_request, response) => {
    const chunk = Buffer.alloc(1 << 20, " ");
    new Readable({
      read() {
        this.push(chunk);
      },
    }).pipe(response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}/`;
}

test("an AppImage is replaced by the signed release, and only after a yes", async (t) => {
  const { home, image, update, publish, pages, paths } = await withAppImage(t, "Faster\x1b[2J.");
  publish("appimage", VERSION);
  assert.equal((await update(["--yes"])).stdout, `Hermes ${VERSION} is the newest version.\n`);

  const { path } = publish("appimage");
  const { stdout } = await update([]);
  assert.match(stdout, /^Hermes 99\.1\.0 is available\..*\nFaster.*Add --yes/s);
  assert.ok(!stdout.includes("\x1b"));
  assert.deepEqual(paths(), ["/latest.json", "/latest.json"]);

  pages["/mirror"] = pages[path];
  pages[path] = redirectTo("/mirror");
  const { code, stderr } = await update(["--yes"]);
  assert.equal(code, 0, stderr);
  assert.match(stderr, /Downloading Hermes 99\.1\.0… 100%/);
  assert.equal(home.read("Hermes.AppImage"), NEW_IMAGE);
  assert.equal(statSync(image.file).mode & 0o777, 0o755);
});

test("a release that is wrong in any way is refused, and changes nothing", async (t) => {
  const { home, update, publish, pages, site, signer, env } = await withAppImage(t);
  const before = home.read("Hermes.AppImage");
  const old = publish("appimage", "0.0.1");
  const { manifest, target, entry, path, file } = publish("appimage");
  const withEntry = (fields) => ({
    json: { ...manifest, platforms: { [target]: { ...entry, ...fields } } },
  });
  const serving = (name, body, fields) => {
    pages[name] = { body };
    return withEntry({ url: site.url + name, size: undefined, ...fields });
  };
  const stranger = takeSigner({ ...env, ...newKeys(home, "other") });
  const relabelled = btoa(atob(old.entry.signature).replace("version:0.0.1", `version:${NEWER}`));
  const endless = await endlessServer(t);
  // It does not count as loopback, since some resolvers pass such a name on.
  const plain = `http://releases.localhost:${site.port}`;
  pages["/huge"] = { headers: { "content-length": 2 ** 40 }, body: "" };
  pages["/cut"] = { headers: { "content-length": entry.size, connection: "close" }, body: "ELF" };

  const WRONG = /does not have the publisher's signature/;
  const LARGE = /larger than it may be/;
  const cases = {
    "another key": [withEntry({ signature: signFile(stranger, file, NEWER) }), WRONG],
    "no real signature": [withEntry({ signature: "bm90IG9uZQ==" }), WRONG],
    "a changed file": [serving("/changed", NEW_IMAGE.replace("rest", "pest")), WRONG],
    "a changed version in the signature": [withEntry({ signature: relabelled }), WRONG],
    "no signature": [withEntry({ signature: undefined }), /99\.1\.0 has no signature/],
    "an empty signature": [withEntry({ signature: " " }), /has no signature/],
    "an older version": [{ json: old.manifest }, /0\.0\.1, is older than this version/],
    "an old file under a new number": [withEntry(old.entry), /not signed as version 99\.1\.0/],
    "no signed version": [withEntry({ signature: signFile(signer, file) }), /not signed as/],
    "another kind of file": [
      serving("/exe", "MZ", { signature: signFile(signer, home.write("exe", "MZ"), NEWER) }),
      /not a package for this system/,
    ],
    "no entry": [{ json: { ...manifest, platforms: { other: 1 } } }, /no package.*-appimage/],
    "no JSON": ["<html>Sign in</html>", /list of releases is damaged: expected value/],
    "no version": [{ json: { ...manifest, version: "latest" } }, /damaged: version/],
    "no address": [withEntry({ url: "here" }), /damaged: url/],
    "no manifest": [{ status: 404 }, /latest\.json could not be fetched: HTTP 404/],
    "no file": [withEntry({ url: `${site.url}/gone` }), /gone could not be fetched: HTTP 404/],
    "a cut file": [withEntry({ url: `${site.url}/cut` }), /cut could not be fetched/],
    "plain HTTP": [withEntry({ url: plain + path }), /only from a public https address/],
    "a local file": [withEntry({ url: `file://${file}` }), /only from a public https address/],
    "an endless manifest": [redirectTo(endless), LARGE],
    "more than was announced": [withEntry({ size: entry.size - 1 }), LARGE],
    "a huge file": [withEntry({ url: `${site.url}/huge`, size: 2 ** 40 }), LARGE],
    "an endless file": [withEntry({ url: endless, size: undefined }), LARGE],
  };
  for (const [name, [answer, expected]] of Object.entries(cases)) {
    pages["/latest.json"] = answer;
    const { code, stderr } = await update(["--yes"]);
    assert.equal(code, 1, name);
    assert.match(stderr, expected, `${name}: ${stderr}`);
    assert.equal(home.read("Hermes.AppImage"), before, name);
  }

  const { connections } = site;
  const unsafe = await update(["--yes"], { ...env, HERMES_UPDATE_URL: `${plain}/latest.json` });
  assert.match(unsafe.stderr, /only from a public https address/);
  assert.equal(site.connections, connections);
});

test("with no release address, nothing is contacted", async (t) => {
  const { home, update, site, env } = await withAppImage(t);
  const proxied = { ...env, HERMES_UPDATE_URL: undefined, ALL_PROXY: site.url };
  home.write(".hermes/.env", `HERMES_UPDATE_URL=${env.HERMES_UPDATE_URL}\n`);
  assert.match((await update(["--yes"], proxied)).stdout, /has no release address/);
  assert.equal(site.connections, 0);

  // With an address, the proxy does see the request.
  await update([], { ...proxied, HERMES_UPDATE_URL: `https://releases.localhost:${site.port}/` });
  assert.equal(site.connections, 1);
});

test("a checkout keeps its own way, and asks no server", async (t) => {
  const home = scratch(t);
  const { env, site } = await releaseSite(t, home);
  const { stdout } = await start(home, hermesProgram, ["update"], env).ended;
  assert.match(stdout, /runs from a checkout|cannot tell how it was installed/);
  assert.equal(site.connections, 0);
});

test("apt installs a signed .deb, and leaves the old one if the new cannot work", async (t) => {
  const home = scratch(t);
  const deb = installedDeb(home);
  const { env, publish } = await releaseSite(t, home);
  const update = () => start(home, deb.command, ["update", "--yes"], { ...env, ...deb.env }).ended;

  deb.build(NEWER, "Depends: libabsent1\n");
  publish("deb");
  assert.match((await update()).stderr, /could not be installed: \S+ failed/);
  assert.equal(deb.state(), "0.0.1 installed");

  deb.build(NEWER);
  publish("deb");
  const { code, stdout, stderr } = await update();
  assert.equal(code, 0, stdout + stderr);
  assert.equal(deb.state(), `${NEWER} installed`);
  execFileSync(deb.command, ["hello"]);
  assert.equal(home.read("started"), `${NEWER} hello\n`);
});

test("the macOS app is exchanged whole, under the name that the user gave it", async (t) => {
  const home = scratch(t);
  const { root, place } = programFolder(home);
  const program = place(hermesProgram, "My Hermes.app/Contents/MacOS");
  writeFileSync(`${program}-leftover`, "");
  const { env, publish } = await releaseSite(t, home);
  const update = () => start(home, program, ["update", "--yes"], env).ended;

  home.write("bundle/macos/Hermes MCP.app/README");
  publish("app");
  assert.match((await update()).stderr, /holds no app/);
  assert.deepEqual(readdirSync(dirname(program)), ["hermes", "hermes-leftover"]);

  const built = home.path("bundle/macos/Hermes MCP.app/Contents/MacOS/hermes");
  home.write("bundle/macos/Hermes MCP.app/Contents/MacOS/hermes", "#!/bin/sh\nprintf newer");
  execFileSync("chmod", ["755", built]);
  publish("app");
  const { code, stderr } = await update();
  assert.equal(code, 0, stderr);
  assert.equal(execFileSync(program, { encoding: "utf8" }), "newer");
  assert.deepEqual(readdirSync(dirname(program)), ["hermes"]);
  assert.deepEqual(readdirSync(root), ["My Hermes.app"]);
});

test("the releases of several systems are joined, if they are of one version", async (t) => {
  const home = scratch(t);
  const { publish } = await releaseSite(t, home, "Faster.");
  const build = (folder, kind, version) => {
    const published = publish(kind, version);
    cpSync(home.path("bundle/release"), home.path(folder), { recursive: true });
    return published;
  };
  const joined = (...folders) =>
    spawnSync("node", [join(repository, "scripts/sign.mjs"), ...folders], {
      cwd: home.root,
      encoding: "utf8",
    });
  home.write("bundle/nsis/Hermes MCP setup.exe", "MZ");
  home.write("bundle/appimage/built.AppImage", NEW_IMAGE);
  const windows = build("windows", "nsis");
  build("old", "nsis", "1.0.0");
  const linux = build("linux", "appimage");
  assert.deepEqual(Object.keys(linux.manifest.platforms), [linux.target]);

  assert.match(joined("linux", "old", "all").stderr, /different versions: 99\.1\.0, 1\.0\.0/);
  assert.match(joined("linux", "windows").stderr, /holds a release already/);
  assert.equal(joined("linux", "windows", "all").status, 0);
  assert.deepEqual(JSON.parse(home.read("all/latest.json")), {
    version: NEWER,
    notes: "Faster.",
    platforms: { [linux.target]: linux.entry, [windows.target]: windows.entry },
  });
  for (const { path, bytes } of [linux, windows])
    assert.deepEqual(readFileSync(home.path(`all${path}`)), bytes);
});

test("signing refuses a key that the built programs would not accept", (t) => {
  const home = scratch(t);
  home.write("bundle/nsis/setup.exe", "MZ");
  const script = `import { sign, takeSigner } from "${join(repository, "scripts/sign.mjs")}";
    sign(takeSigner(process.env), { bundles: "bundle", kind: "nsis", version: "1.0.0" });`;
  const keys = { ...newKeys(home), HERMES_UPDATE_URL: "https://example.com/latest.json" };
  const refusal = (env) => {
    const options = { cwd: home.root, env: { ...home.env, ...keys, ...env }, encoding: "utf8" };
    const { status, stderr } = spawnSync("node", [home.write("sign.mjs", script)], options);
    assert.equal(status, 1);
    return stderr;
  };
  const { HERMES_UPDATE_PUBLIC_KEY } = newKeys(home, "other");
  assert.match(refusal({ HERMES_UPDATE_PUBLIC_KEY }), /is not the key of/);
  assert.match(refusal({ HERMES_UPDATE_URL: "" }), /set HERMES_UPDATE_URL/);
  assert.match(refusal({ TAURI_SIGNING_PRIVATE_KEY_PASSWORD: "no" }), /could not be signed/);
});
