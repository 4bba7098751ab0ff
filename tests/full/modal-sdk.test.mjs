// What the Modal backend asks of the stand-in must fit the signatures of Modal's own SDK.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { startAgent } from "../support/backends/agent.mjs";
import { fakeModal } from "../support/backends/modal.mjs";
import { repository } from "../support/programs.mjs";
import { scratch } from "../support/scratch.mjs";
import { startModel } from "../support/scripted-model.mjs";

const BIND = `
import inspect, json, sys, modal
owners = {"App": modal.App, "Image": modal.Image, "Sandbox": modal.Sandbox}
instances = {"Image.entrypoint": modal.Image.debian_slim()}
instances["Sandbox.exec"] = instances["Sandbox.terminate"] = modal.Sandbox.from_id("sb-" + "a" * 22)
for call, arguments, keywords in json.load(sys.stdin):
    owner, name = call.split(".")
    method = getattr(instances.get(call, owners[owner]), name)
    signature = inspect.signature(method)
    # The SDK's wrappers leave the receiver in the signature.
    receiver = [None for it in signature.parameters if it in ("self", "cls")]
    signature.bind(*receiver, *arguments, **keywords)
    print(call)
`;

function installModal() {
  const bin = join(repository, ".tools", "modal", "bin");
  if (!existsSync(join(bin, "modal"))) {
    execFileSync("python3", ["-m", "venv", join(bin, "..")]);
    execFileSync(join(bin, "pip"), ["install", "-q", "modal==1.7.1"]);
  }
  return bin;
}

test("every call fits modal 1.7.1", async (t) => {
  const home = scratch(t);
  const site = fakeModal(home);
  const agent = await startAgent(home, site);
  assert.equal(await agent.run("true"), "[exit code 0]");
  await agent.finish();
  const options = { input: JSON.stringify(site.calls()), env: home.env, encoding: "utf8" };
  const bound = execFileSync(join(installModal(), "python"), ["-c", BIND], options);
  assert.equal(new Set(bound.trim().split("\n")).size, 7);
});

test("the real SDK, found through the `modal` command, says that it has no token", async (t) => {
  // Should it try a server after all, that is one of ours.
  const server = await startModel(() => ({}));
  t.after(server.close);
  const PATH = `${process.env.PATH}:${installModal()}`;
  const env = { PATH, MODAL_SERVER_URL: new URL(server.url).origin };
  const agent = await startAgent(scratch(t), { terminal: { backend: "modal" }, env });
  assert.match(await agent.run("true"), /modal backend is not available: AuthError: Token missing/);
  await agent.finish();
});
