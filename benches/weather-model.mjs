import { once } from "node:events";
import { createServer } from "node:http";
import { text as readText } from "node:stream/consumers";

/** What `instant-server` says, and what the model says once it has been told that. */
const WEATHER = "Fog and drizzle";
export const ANSWER = "Take a coat.";
export const QUESTION = "What is the weather like?";

/**
 * A model on loopback that calls the `weather` tool once, and then answers. It speaks Chat
 * Completions and Responses. `requests` gets {at, tools} for each request.
 */
export async function startWeatherModel() {
  const requests = [];
  const server = createServer(async (request, response) => {
    const write = WRITERS[request.url];
    if (!write) return response.writeHead(404).end();
    const raw = await readText(request);
    const at = performance.timeOrigin + performance.now();
    const tools = toolsOf(JSON.parse(raw)).filter(({ name }) => name.endsWith("weather"));
    requests.push({ at, tools });
    const events = write(raw.includes(WEATHER) ? undefined : (tools[0] ?? { name: "none" }));
    response.writeHead(200, { "content-type": "text/event-stream" });
    return response.end(events.map((event) => `data: ${event}\n\n`).join(""));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${server.address().port}/v1`;
  return {
    url,
    requests,
    /** The start of a config.yaml, for us and for Hermes Agent alike. */
    config: (mode = "chat_completions") => `
model: {provider: custom, default: scripted, base_url: "${url}", api_mode: ${mode}, context_length: 200000}
auxiliary: {title_generation: {enabled: false}}
`,
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}

function toolsOf({ tools = [] }) {
  return tools.flatMap((tool) =>
    tool.type === "namespace"
      ? tool.tools.map(({ name }) => ({ name, namespace: tool.name }))
      : { name: tool.function?.name ?? tool.name ?? tool.type },
  );
}

/** Each gives the events of a call to `tool`, or of the answer if there is none. */
const WRITERS = {
  "/v1/chat/completions"(tool) {
    const call = {
      index: 0,
      id: "call_1",
      type: "function",
      function: { ...tool, arguments: "{}" },
    };
    const delta = tool ? { tool_calls: [call] } : { content: ANSWER };
    const chunks = [
      { choices: [{ index: 0, delta: { role: "assistant", ...delta }, finish_reason: null }] },
      { choices: [{ index: 0, delta: {}, finish_reason: tool ? "tool_calls" : "stop" }] },
      { choices: [], usage: { prompt_tokens: 100, completion_tokens: 5, total_tokens: 105 } },
    ];
    return [...chunks.map((chunk) => JSON.stringify(chunk)), "[DONE]"];
  },
  "/v1/responses"(tool) {
    const content = [{ type: "output_text", text: ANSWER }];
    const item = tool
      ? { type: "function_call", id: "fc_1", call_id: "call_1", ...tool, arguments: "{}" }
      : { type: "message", id: "msg_1", role: "assistant", content };
    const usage = { input_tokens: 100, output_tokens: 5, total_tokens: 105 };
    return [
      { type: "response.created", response: { id: "resp_1" } },
      { type: "response.output_item.done", output_index: 0, item },
      { type: "response.completed", response: { id: "resp_1", status: "completed", usage } },
    ].map((event) => JSON.stringify(event));
  },
};
