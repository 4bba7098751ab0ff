import { calling, followJson } from "./json-model.mjs";
import { PIXEL } from "./png.mjs";
import { serversConfig, scriptedServer } from "./programs.mjs";
import { scratch } from "./scratch.mjs";
import { startModel } from "./scripted-model.mjs";

/** The call of a scripted server's tool that returns a picture. */
export const drawing = calling("mcp__s__reply", {
  result: JSON.stringify({ content: [{ type: "image", mimeType: "image/png", data: PIXEL }] }),
});

function script(request) {
  if (request.model === "retired") return { status: 404, error: "This model does not exist." };
  if (request.messages.at(-1).content === "hang") return new Promise(() => {});
  return followJson(request, "Result: ");
}

/** A home with the model that follows JSON, a stand-in `app`, and the scripted server `s` with `keys`. */
export async function homeWithApp(t, app, { keys, options, config = "", env = "" } = {}) {
  // A gateway that still writes would keep its folder from being deleted, so it is ended first.
  const endings = [];
  t.after(() => endings.forEach((end) => end()));
  const home = { ...scratch(t), after: (end) => endings.push(end) };
  const model = await startModel(script);
  t.after(model.close);
  const s = scriptedServer({ journal: home.path("journal"), ...options }, keys);
  home.config(model.config + app.config + serversConfig({ s }) + config);
  home.write(".hermes/.env", app.env + env);
  const serverCalls = () => home.toolCalls();
  return { home, model, serverCalls };
}
