// A scratch home with a scripted model, and the ways in which users drive the release build in it.
import assert from "node:assert/strict";
import { createInterface } from "node:readline";

import { start } from "../tests/support/command.mjs";
import { startModel, toolResults } from "../tests/support/scripted-model.mjs";
import { until } from "../tests/support/waiting.mjs";
import { benchHome, release } from "./support.mjs";

export const DONE = "Finished.";
/** Its context is so long that no chat is summarized. */
const MODEL = { id: "roomy", context_length: 1e9 };
// Bash's `times` has milliseconds, and counts the command's children too.
const WITH_TIMES = 'report=$1; shift; "$@"; code=$?; times >"$report"; exit $code';

const quoted = (word) => `'${word.replaceAll("'", "'\\''")}'`;

/** Resolves with what `work(stage)` does, and cleans up. */
export async function onStage(work) {
  const home = benchHome();
  const stage = { home, script: () => ({ text: DONE }), last: undefined };
  const model = await startModel(
    (request) => {
      // Only the last is kept, since long chats would fill the memory.
      model.requests.length = model.rawRequests.length = 0;
      stage.last = request;
      return stage.script(request);
    },
    { others: [MODEL] },
  );
  let launches = 0;

  stage.configure = (more = "") => home.config(model.config.replace("scripted", MODEL.id) + more);

  /** Starts `hermes`. Its `cost()` waits for the end, and gives {stdout, wall, cpu}, in ms. */
  stage.launch = (args, { inTerminal } = {}) => {
    const report = `times-${(launches += 1)}`;
    const words = ["-c", WITH_TIMES, "bash", home.path(report), release("hermes"), ...args];
    const line = `stty rows 40 cols 120; exec bash ${words.map(quoted).join(" ")}`;
    const began = performance.now();
    const running = inTerminal
      ? start(home, "script", ["-qefc", line, "/dev/null"], { TERM: "xterm" })
      : start(home, "bash", words);
    const ended = running.ended.then((result) => ({ ...result, wall: performance.now() - began }));
    return Object.assign(running, {
      type: (text) => running.child.stdin.write(text),
      sees: (text) => until(`it shows ${text}`, () => running.stdout.includes(text)),
      async cost() {
        const { code, stdout, stderr, wall } = await ended;
        assert.equal(code, 0, `hermes ${args[0]}: ${(stdout + stderr).slice(-1000)}`);
        const times = [...home.read(report).matchAll(/(\d+)m([\d.]+)s/g)].slice(2);
        const seconds = times.reduce((sum, [, min, sec]) => sum + min * 60 + Number(sec), 0);
        return { stdout, wall, cpu: seconds * 1000 };
      },
    });
  };

  stage.run = (args, input = "") => {
    const running = stage.launch(args);
    running.child.stdin.end(input);
    return running.cost();
  };

  /** From now on, the model answers each message with these calls, and their results with DONE. */
  stage.calls = (calls) => {
    stage.script = ({ messages }) => (messages.at(-1).role === "user" ? { calls } : { text: DONE });
  };

  /** One turn with these calls. The result of each must match `expected`. */
  stage.turn = async (calls, expected, flags = []) => {
    stage.calls(calls);
    const cost = await stage.run(["chat", "--yolo", ...flags, "-q", "go"]);
    const results = toolResults(stage.last).slice(-calls.length);
    assert.equal(results.length, calls.length);
    for (const result of results) assert.ok(expected.test(result), result.slice(0, 300));
    return cost;
  };

  stage.latestChat = async () =>
    JSON.parse((await stage.run(["sessions", "list", "--json"])).stdout)[0].id;

  /** `hermes acp` or `hermes mcp serve`: {request(method, params), close()}. */
  stage.connect = async (args, greeting) => {
    const running = stage.launch(args);
    const waiting = [];
    const send = (message) => running.type(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
    createInterface({ input: running.child.stdout }).on("line", (line) => {
      const message = JSON.parse(line);
      if (!message.method) waiting[message.id](message);
    });
    const request = async (method, params) => {
      const { result, error } = await new Promise((answered) =>
        send({ id: waiting.push(answered) - 1, method, params }),
      );
      assert.ok(!error && !result?.isError, JSON.stringify(error ?? result)?.slice(0, 300));
      return result;
    };
    await request("initialize", greeting);
    return { request, close: () => running.child.stdin.end() && running.cost() };
  };

  /** Runs a Python program, in which `db` is the SQLite file `name`. */
  stage.sql = async (name, program, ...args) => {
    const source = `import sqlite3, sys\ndb = sqlite3.connect(sys.argv[1])\n${program}\ndb.commit()`;
    const python = start(home, "python3", ["-c", source, home.path(name), ...args.map(String)]);
    const { code, stderr } = await python.ended;
    assert.equal(code, 0, stderr);
  };

  /** Adds `count` paid calls and as many requests to a model, spread over this month so far. */
  stage.book = async (count) => {
    await stage.run(["sessions", "list"]);
    await stage.sql(".hermes/state.db", BOOK, count);
  };

  stage.configure();
  try {
    return await work(stage);
  } finally {
    model.close();
    await home.close();
  }
}

const BOOK = `
import datetime
count, now = int(sys.argv[2]), datetime.datetime.now()
first = now.replace(day=1, hour=0, minute=0, second=1).timestamp()
rows = [(int(1000 * (first + (now.timestamp() - first) * n / count)), f"0.{n % 9973 + 1:06}", f"chat{n // 50}")
        for n in range(count)]
db.executemany("""INSERT INTO bookings (at, amount, budget_id, server, tool, unit)
                  VALUES (?, ?, ?, 'paid', 'weather', 'credits')""", rows)
db.executemany("""INSERT INTO model_costs (at, amount, budget_id, provider, model, output_tokens)
                  VALUES (?, ?, ?, 'custom', 'roomy', 20)""", rows)`;
