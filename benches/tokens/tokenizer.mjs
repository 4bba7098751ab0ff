// Counts tokens as OpenAI's models do, with the o200k_base vocabulary.
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";

import { run, toolsFolder } from "../../scripts/run.mjs";

const VERSION = "4.1.2";
/** What a chat template puts around each message. */
const MESSAGE_TOKENS = 4;

const folder = join(toolsFolder, `gpt-tokenizer-${VERSION}`);

export function installTokenizer() {
  if (existsSync(join(folder, "node_modules", "gpt-tokenizer"))) return;
  run("npm", ["install", "--prefix", folder, "--ignore-scripts", `gpt-tokenizer@${VERSION}`]);
}

const load = createRequire(join(folder, "index.js"));
const tokensIn = (text) => load("gpt-tokenizer/encoding/o200k_base").countTokens(text);

export const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

/** Texts count as a model reads them, without the escapes that carry them in a request. */
export function messageTokens({ content, tool_calls: calls }) {
  const texts = [content ?? []].flat().map((part) => part.text ?? part);
  const written = (calls ?? []).flatMap((call) => [call.function.name, call.function.arguments]);
  return MESSAGE_TOKENS + sum([...texts, ...written].map(tokensIn));
}

/** The system prompt and the tools of a Chat Completions request. */
export const fixedTokens = ({ messages, tools }) =>
  messageTokens(messages[0]) + tokensIn(JSON.stringify(tools));

export const requestTokens = (request) =>
  fixedTokens(request) + sum(request.messages.slice(1).map(messageTokens));
