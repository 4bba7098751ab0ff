// Deny rules through the built program. crates/policy has the tables of spellings.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { test } from "node:test";

import { hermes } from "../support/command.mjs";
import { run } from "../support/file-calls.mjs";
import { project } from "../support/built-in-tools.mjs";
import { publishedServer, serversConfig } from "../support/programs.mjs";
import { redirectTo, startSite } from "../support/site.mjs";

test("a denied command is blocked with approvals off", async (t) => {
  const { home, call } = await project(t, {
    config: 'approvals: {mode: off, deny: ["touch *"]}\n',
  });
  const [other, ...denied] = await call(
    run("mkdir a"),
    run("touch x"),
    run("ls | xargs env touch x"),
  );
  assert.equal(other, "[exit code 0]");
  for (const result of denied) assert.match(result, /^Not run: .*`touch \*` in approvals\.deny/);
  assert.ok(!existsSync(home.path("project/x")));
});

test("a denied path is refused to tools and servers, and hidden from commands", async (t) => {
  const files = { command: "node", args: [publishedServer("filesystem"), "/"], trust: "full" };
  for (const mode of ["smart", "off"]) {
    const rules = `approvals: {mode: ${mode}, deny_paths: [./private, "*.key", ~/taxes]}\n`;
    const { home, model, call } = await project(t, { config: rules + serversConfig({ files }) });
    const names = ["project/private/a.txt", "project/deep/b.key", "taxes/c.txt"];
    const paths = names.map((name) => home.write(name, "confidential"));
    home.write("project/list", paths.join("\n"));
    const named = paths.flatMap((path) => [
      ["read_file", { path }],
      ["mcp__files__read_text_file", { path }],
      run(`cat ${path}`),
    ]);
    const [search, script, ...refused] = await call(
      ["search_files", { pattern: "confid" }],
      run("xargs cat < list"),
      ...named,
    );
    assert.match(search, /private/);
    assert.match(script, /Permission denied/);
    for (const result of refused) assert.match(result, /^Not run: .*approvals\.deny_paths/);
    assert.doesNotMatch(model.rawRequests.join(), /confidential/);
    const byHand = ["mcp", "call", "files", "read_text_file", JSON.stringify({ path: paths[2] })];
    assert.match((await hermes(home, byHand)).stderr, /deny_paths/);
  }
});

test("a blocked site is not reached, also by a redirect or through a shared file", async (t) => {
  const blocked = await startSite(t, { "/": "blocked" });
  const address = `http://localhost:${blocked.port}/`;
  const open = await startSite(t, { "/": redirectTo(address) });
  const config = `security:
  allow_private_urls: true
  website_blocklist: {enabled: true, shared_files: [sites.txt]}\n`;
  const { home, callWith } = await project(t, { config });
  const fetches = [address, open.url].map((url) => ["web_extract", { urls: [url] }]);
  const curl = ["terminal", { command: `curl ${address}`, access: { network: true } }];
  const attempt = () => callWith(["--yolo"], ...fetches, curl);
  for (const result of await attempt())
    assert.match(result, /^Not run: .*cannot be read.*sites\.txt/);
  home.write(".hermes/sites.txt", "\ufeff# Ours\r\nLocalHost\r\n");
  for (const result of await attempt()) assert.match(result, /blocked .*website_blocklist/);
  assert.deepEqual([open.requests.length, blocked.connections], [1, 0]);
});

test("rules that cannot be read stop every call, and say so", async (t) => {
  const { home, call } = await project(t, { config: "approvals: {deny: {touch: true}}\n" });
  assert.match((await call(run("ls")))[0], /^Not run: .*`approvals\.deny` cannot be read/);
  assert.match((await hermes(home, ["chat", "-q", "[]"])).stderr, /warning: `approvals\.deny`/);
});
