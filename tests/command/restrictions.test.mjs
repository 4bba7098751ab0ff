import assert from "node:assert/strict";
import { test } from "node:test";

import { hermes, hermesInTerminal, homeWith } from "../support/command.mjs";
import { startGateway } from "../support/gateway.mjs";
import { scriptedServer } from "../support/programs.mjs";
import { hermesOnScreen } from "../support/screen.mjs";
import { offeredTools } from "../support/scripted-model.mjs";

const answers = () => ({ text: "Fine." });
const HOOKS = "`hooks` restricts Hermes Agent";
const SLIP = "`approvals.denny` is not a known key";

test("toolsets that Hermes Agent's `config set` has switched off are off", async (t) => {
  const { home, model } = await homeWith(t, answers);
  home.config(`${model.config}agent:\n  disabled_toolsets: '["terminal", "file"]'\n`);
  await hermes(home, ["chat", "-q", "Hi"]);
  const tools = offeredTools(model.requests[0]);
  assert.deepEqual(
    ["terminal", "read_file", "memory"].map((name) => tools.includes(name)),
    [false, false, true],
  );
});

test("a restriction that does nothing is a warning in every face", async (t) => {
  const { home, model } = await homeWith(t, answers);
  const hooks = "hooks:\n  pre_tool_call: [{command: guard.sh}]\n";
  home.config(`${model.config}${hooks}approvals:\n  denny: [rm]\n`);
  for (const args of [
    ["chat", "-q", "Hi"],
    ["mcp", "serve"],
    ["doctor", "--offline"],
  ]) {
    const { stdout, stderr } = await hermes(home, args);
    const said = args[0] === "doctor" ? stdout : stderr;
    assert.ok(said.includes(HOOKS) && said.includes(SLIP), said);
  }
  for (const face of [hermesInTerminal(home, ["chat"]), hermesOnScreen(home, ["--tui"])]) {
    await face.sees(HOOKS);
    await face.sees(SLIP);
  }
  const gateway = await startGateway(home);
  await gateway.logs(HOOKS);
  home.config(`${model.config}agent:\n  disabled_toolset: [file]\n`);
  await gateway.logs("did you mean `agent.disabled_toolsets`");

  const refused = await hermes(home, ["config", "set", "approvals.deny_path", "[a]"]);
  assert.match(refused.stderr, /did you mean `approvals.deny_paths`/);
  assert.equal(refused.code, 1);
});

test("an import carries Claude Code's deny rules over, and lists its hook", async (t) => {
  const { home } = await homeWith(t, answers);
  const settings = {
    permissions: { deny: ["Read(./.env)", "Bash(git push:*)"] },
    hooks: { PreToolUse: [{ hooks: [{ type: "command", command: "guard.sh" }] }] },
  };
  home.write(".claude/settings.json", JSON.stringify(settings));
  const { code, stdout } = await hermes(home, ["import-agent", "claude-code", "--yes"]);
  assert.equal(code, 0);
  assert.match(stdout, /new +deny rule Read\(\.\/\.env\) +approvals\.deny_paths: \.\/\.env\n/);
  assert.match(stdout, /left +hooks\.PreToolUse\n/);
  const approvals = await hermes(home, ["config", "get", "approvals", "--json"]);
  assert.deepEqual(JSON.parse(approvals.stdout), {
    deny_paths: ["./.env"],
    deny: ["git push", "git push *"],
  });
});

test("the write tools of a server ask after `hermes mcp add`, in both its forms", async (t) => {
  const { home } = await homeWith(t, answers);
  const tools = [{ name: "look", annotations: { readOnlyHint: true } }, { name: "save" }];
  const entry = scriptedServer({ tools });
  await hermes(home, ["mcp", "add", "a", "--entry", JSON.stringify(entry)]);
  await hermes(home, ["mcp", "add", "b", "--", entry.command, ...entry.args]);
  for (const name of "ab") {
    assert.equal((await hermes(home, ["mcp", "call", name, "look"])).code, 0);
    assert.match((await hermes(home, ["mcp", "call", name, "save"])).stderr, /needs the user's/);
  }
});
