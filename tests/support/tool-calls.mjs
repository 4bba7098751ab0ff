import assert from "node:assert/strict";

import { startHermes } from "./command.mjs";
import { scratch } from "./scratch.mjs";
import { callReply } from "./scripted-model.mjs";
import { startSteppedModel } from "./stepped-model.mjs";

/**
 * Runs one turn of `hermes chat`, in which `steps` plays the model. It gets `call(name, arguments)`,
 * which resolves with the result's text, and {home, model, say}. `say(text)` ends a sub-agent's turn.
 * `files` are written in the home first.
 */
export async function withTools(t, { config = "", files = {}, env, flags = [] }, steps) {
  const home = scratch(t);
  const model = await startSteppedModel();
  t.after(model.close);
  home.config(model.config + config);
  for (const [name, content] of Object.entries(files)) home.write(name, content);

  const running = startHermes(home, ["chat", ...flags, "-q", "go"], env?.(home));
  running.child.stdin.end();
  await model.nextResult(running);
  const call = (name, args) => model.answer(running, callReply(name, args));
  await steps(call, { home, model, say: (text) => model.answer(running, { text }) });
  const { code, stderr } = await model.finish(running);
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
