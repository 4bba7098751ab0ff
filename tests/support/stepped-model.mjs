import { startModel, toolResults } from "./scripted-model.mjs";
import { gate } from "./waiting.mjs";

/** A scripted model whose replies the test gives one at a time, with `answer`. */
export async function startSteppedModel() {
  let asked = gate();
  let reply;
  const model = await startModel((request) => {
    reply = gate();
    asked.open(request);
    return reply.opened;
  });

  /** The last tool result in the next request of `running`, which must not end before that. */
  async function nextResult(running) {
    const { messages, code, stderr } = await Promise.race([asked.opened, running.ended]);
    if (!messages) throw new Error(`hermes ended with ${code}: ${stderr}`);
    asked = gate();
    return toolResults({ messages }).at(-1);
  }

  return {
    ...model,
    nextResult,
    answer(running, message) {
      reply.open(message);
      return nextResult(running);
    },
    finish(running) {
      reply.open({ text: "Done." });
      return running.ended;
    },
  };
}
