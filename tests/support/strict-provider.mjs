/** Why a strict provider would refuse the request, if it would. */
export function requestError({ messages }) {
  if (messages[1].role !== "user" || messages.at(-1).role === "assistant") return "order";
  let open = [];
  for (const { role, content, tool_calls, tool_call_id } of messages) {
    if (role === "tool" ? open.shift() !== tool_call_id : open.length > 0) return "pairing";
    if (!content && !tool_calls) return "an empty message";
    open = tool_calls?.map(({ id }) => id) ?? open;
  }
  return open.length > 0 ? "pairing" : undefined;
}
