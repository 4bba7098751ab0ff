import assert from "node:assert/strict";

import { hermes } from "./command.mjs";
import { scratch } from "./scratch.mjs";
import { startModel, toolResults } from "./scripted-model.mjs";

/**
 * Runs one turn of `hermes chat`, in which `steps` plays the model. It gets `call(name, arguments)`,
 * which resolves with the result's text, and {home, model, say}. `say(text)` ends a sub-agent's turn.
 * `files` are written in the home first.
 */
export async function withTools(t, { config = "", files = {}, env, flags = [] }, steps) {
  const home = scratch(t);
  let asked, reply;
  const nextRequest = () => new Promise((resolve) => (asked = resolve));
  const model = await startModel(
    (request) =>
      new Promise((resolve) => {
        reply = resolve;
        asked(request);
      }),
  );
  t.after(model.close);
  home.config(model.config + config);
  for (const [name, content] of Object.entries(files)) home.write(name, content);

  const first = nextRequest();
  const ended = hermes(home, ["chat", ...flags, "-q", "go"], { env: env?.(home) });
  const orEnd = async (next) => {
    const request = await Promise.race([next, ended]);
    assert.ok(request.messages, `hermes ended early: ${request.stderr}`);
    return request;
  };
  await orEnd(first);
  const answer = async (message) => {
    const next = nextRequest();
    reply(message);
    return toolResults(await orEnd(next)).at(-1);
  };
  const call = (name, args = {}) => answer({ calls: [{ name, arguments: args }] });
  await steps(call, { home, model, say: (text) => answer({ text }) });
  reply({ text: "Done." });
  const { code, stderr } = await ended;
  assert.equal(code, 0, stderr);
  return { home, model, stderr };
}

/** The bytes of each picture that a request shows. */
export const picturesIn = (request) =>
  request.messages
    .flatMap(({ content }) => content ?? [])
    .filter(({ type }) => type === "image_url")
    .map(({ image_url }) => Buffer.from(image_url.url.split(",")[1], "base64"));

/** The paths of the pictures and sounds that a result names. */
export const mediaIn = (result) => [...result.matchAll(/^MEDIA:(.*)$/gm)].map(([, path]) => path);
