import { startHermes } from "../command.mjs";
import { callReply } from "../scripted-model.mjs";
import { startSteppedModel } from "../stepped-model.mjs";

/**
 * One turn of the built `hermes`, whose calls the test makes one at a time. `site` has the
 * `terminal` section of the config, and `env` for the program.
 */
export async function startAgent(home, site) {
  const model = await startSteppedModel();
  home.after(model.close);
  const terminal = JSON.stringify(site.terminal ?? {});
  home.config(`${model.config}agent: {max_turns: 500}\nterminal: ${terminal}\n`);
  const running = startHermes(home, ["--yolo", "chat", "-q", "Work"], site.env);
  running.child.stdin.end();
  await model.nextResult(running);

  const call = (name, args) => model.answer(running, callReply(name, args));
  return {
    model,
    running,
    call,
    say: (text) => model.answer(running, { text }),
    run: (command, more) => call("terminal", { command, ...more }),
    process: (action, id, more) => call("process", { action, session_id: id, ...more }),
    finish: () => model.finish(running),
  };
}
