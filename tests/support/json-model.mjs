import { isSummary, toolResults } from "./scripted-model.mjs";

/** The message that makes `followsJson` call a tool. */
export const calling = (name, args = {}) => JSON.stringify({ name, arguments: args });

/** A script for which a message in JSON names a call, whose result becomes the answer. */
export const followsJson = (request) => followJson(request, "");

/** As `followsJson`, with `beforeResult` in front of a result. */
export function followJson(request, beforeResult) {
  const { role, content } = request.messages.at(-1);
  if (isSummary(request)) return { text: "Summary." };
  // A result's pictures follow it, as a message in parts.
  if (role === "tool" || typeof content !== "string") {
    return { text: beforeResult + toolResults(request).at(-1) };
  }
  return content.startsWith("{") ? { calls: [JSON.parse(content)] } : { text: `Heard ${content}` };
}
