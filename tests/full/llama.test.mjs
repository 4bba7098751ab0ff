// The built `hermes` against a real llama-server, through each of the three APIs.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { hermesProgram, scriptedServer, serversConfig } from "../support/programs.mjs";
import { scratch } from "../support/scratch.mjs";
import { startLlamaServer } from "./llama-server.mjs";

const modes = ["chat_completions", "codex_responses", "anthropic_messages"];

const modelConfig = (url, mode) =>
  `model: {provider: custom, default: smol, base_url: "${url}", api_mode: ${mode}}\n`;

function commandIn(home) {
  return (...args) =>
    new Promise((resolve) => {
      execFile(hermesProgram, args, { env: home.env, cwd: home.root }, (error, stdout, stderr) =>
        resolve({ code: error?.code ?? 0, stdout, stderr }),
      );
    });
}

function assertAnswer({ code, stdout, stderr }, expected) {
  assert.equal(code, 0, stderr);
  assert.match(stdout, expected);
}

test("a real llama-server", async (t) => {
  // The model was trained for 8192 tokens, so this number can only come from the server.
  const url = await startLlamaServer(t, ["--ctx-size", "3072"]);

  for (const mode of modes) {
    await t.test(`is set up and chatted with through ${mode}`, async (t) => {
      const hermes = commandIn(scratch(t));
      const setup = await hermes("setup", "--base-url", url, "--api-mode", mode, "--model", "smol");
      assert.equal(setup.code, 0, setup.stderr);
      assert.match(setup.stderr, /context is 3072 tokens/);
      assert.match(setup.stderr, /--ctx-size/);
      assert.match(setup.stderr, /takes no tools/);

      assertAnswer(await hermes("chat", "-q", "What is the capital of France?"), /Paris/);
      const next = await hermes(
        "chat",
        "-c",
        "--effort",
        "low",
        "-q",
        "What is the capital of Italy?",
      );
      assertAnswer(next, /Rome/);

      // Digits take more tokens than we guess, so it is the server that refuses them.
      const tooLong = await hermes("chat", "-q", "1 2 3 ".repeat(1500));
      assert.notEqual(tooLong.code, 0);
      assert.match(tooLong.stderr, /too long for this model/);
    });

    await t.test(`has a reply marked as cut off through ${mode}`, async (t) => {
      const home = scratch(t);
      home.config(modelConfig(url, mode).replace("}", ", max_tokens: 16}"));
      const run = await commandIn(home)("chat", "-q", "Tell a very long story.");
      assert.match(run.stderr, /ends at the model's token limit/);
    });

    await t.test(`still chats through ${mode} when its tools cannot be offered`, async (t) => {
      const home = scratch(t);
      home.config(modelConfig(url, mode) + serversConfig({ lab: scriptedServer() }));
      const run = await commandIn(home)("chat", "-q", "What is the capital of France?");
      assertAnswer(run, /Paris/);
      assert.match(run.stderr, /only 3072 tokens/);
      assert.match(run.stderr, /takes no tools/);
    });
  }
});

test("a real llama-server with a template for tools", async (t) => {
  const template = fileURLToPath(new URL("tools.jinja", import.meta.url));
  const url = await startLlamaServer(t, ["--predict", "80", "--chat-template-file", template]);

  for (const mode of modes) {
    await t.test(`calls a tool and takes its result through ${mode}`, async (t) => {
      const home = scratch(t);
      const inputSchema = { type: "object", properties: { n: { type: "integer" } } };
      const lab = scriptedServer({
        journal: home.path("journal"),
        tools: [{ name: "lookup", inputSchema }],
      });
      home.config(`${modelConfig(url, mode)}agent: {max_turns: 2}\n${serversConfig({ lab })}`);

      assertAnswer(await commandIn(home)("chat", "-q", "Look it up."), /Paris/);
      const calls = home.toolCalls();
      assert.deepEqual(
        calls.map(({ params }) => [params.name, params.arguments]),
        [["lookup", { n: 7 }]],
      );
    });
  }
});
