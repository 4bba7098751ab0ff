import assert from "node:assert/strict";
import { test } from "node:test";

import { hermes } from "../support/command.mjs";
import { scratch } from "../support/scratch.mjs";

test("`config set` refuses a bad value, says what the key takes, and saves nothing", async (t) => {
  const home = scratch(t);
  const config = (...args) => hermes(home, ["config", ...args]);
  await config("set", "mcp_servers.s.command", "run");
  await config("set", "providers.office.base_url", "http://127.0.0.1:1/v1");
  const saved = home.read(".hermes/config.yaml");
  for (const [key, reason] of [
    ["approvals.client_may_answer", /`approvals.client_may_answer` must be true or false/],
    ["mcp_servers.s.protocol", /\n +Give auto, stateless or legacy\./],
    ["providers.office.api_mode", /Give chat_completions, codex_responses or anthropic_messages/],
    ["tts.provider", /Give openai, piper or espeak\./],
  ]) {
    const { code, stderr } = await config("set", key, "banana");
    assert.equal(code, 1, key);
    assert.match(stderr, reason);
  }
  assert.equal(home.read(".hermes/config.yaml"), saved);
  assert.equal((await config("get", "approvals.client_may_answer")).stdout, "false\n");
});
