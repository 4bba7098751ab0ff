// Runs a whole program, and says what it cost.
import { start } from "../tests/support/command.mjs";
import { ANSWER } from "./weather-model.mjs";

// Bash's `time` has milliseconds where GNU's has hundredths, and GNU's has the peak memory.
const TIMED = `TIMEFORMAT="cost %3R %3U %3S $EPOCHREALTIME"; time /usr/bin/time -f "peak %M" "$@" </dev/null`;

/** Times are in milliseconds, and `peak` is the largest resident size of any process, in MiB. */
export async function timed(home, [program, ...args], env) {
  const { code, stdout, stderr } = await start(
    home,
    "bash",
    ["-c", TIMED, "bash", program, ...args],
    env,
  ).ended;
  if (code !== 0) throw new Error(`${program} failed:\n${stdout}${stderr}`);
  const [, peak, ...seconds] = /peak (\d+)\ncost (\S+) (\S+) (\S+) (\S+)\n$/.exec(stderr);
  const [wall, user, system, launchedAt] = seconds.map((it) => it * 1000);
  return { stdout, stderr, wall, cpu: user + system, peak: peak / 1024, launchedAt };
}

/** The same for a chat with the weather model, which must have made its one call and answered. */
export async function timedChat(model, home, command, env) {
  model.requests.length = 0;
  const cost = await timed(home, command, env);
  if (model.requests.length !== 2 || !cost.stdout.includes(ANSWER)) {
    throw new Error(`${command[0]} made ${model.requests.length} requests:\n${cost.stdout}`);
  }
  const [{ tools }, last] = model.requests;
  return { ...cost, tools: tools.length, toLastRequest: last.at - cost.launchedAt };
}
