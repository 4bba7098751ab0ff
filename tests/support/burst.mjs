import assert from "node:assert/strict";

import { homeWith } from "./command.mjs";
import { endedRuns, post, signed, startGateway, webhookConfig } from "./gateway.mjs";
import { scriptedServer } from "./programs.mjs";
import { until } from "./waiting.mjs";

const SENDERS = 16;
const AT_ONCE = 3;

/**
 * Sends `size` deliveries, each of which has the model call a tool once. The gateway is killed
 * when half are acknowledged and a call is under way; the senders then try the others again.
 */
export async function burstWithKill(t, size) {
  let open = new Set();
  let mostOpen = 0;
  let hang = true;
  const script = ({ messages }) => {
    const number = /<data-\w+>(\d+)</.exec(messages[1].content)[1];
    if (messages.at(-1).role === "tool") {
      open.delete(number);
      return { text: `Handled ${number}.` };
    }
    mostOpen = Math.max(mostOpen, open.add(number).size);
    const waits = hang && number === "0";
    const file = waits ? home.path("never") : home.root;
    return { calls: [{ name: "mcp__work__peek", arguments: { until: file, number } }] };
  };
  const { home } = await homeWith(t, script, (it) => ({
    work: scriptedServer({ journal: it.path("journal") }),
  }));
  const route = { prompt: "Handle {number}", daily_runs: size, servers: ["work"] };
  home.config(
    home.read(".hermes/config.yaml") +
      webhookConfig({ burst: route }, { rate_limit: 100_000 }) +
      `gateway: {max_concurrent_runs: ${AT_ONCE}}\n`,
  );
  const calls = () => home.toolCalls().map(({ params }) => params.arguments.number);
  const acknowledged = new Set();
  const send = async (gateway, numbers, onAnswer) => {
    const url = `${await gateway.url()}/webhooks/burst`;
    const sender = async () => {
      for (let number; (number = numbers.shift()) !== undefined;) {
        const body = JSON.stringify({ number });
        const code = await post(url, body, signed(body, { id: number })).catch(() => null);
        if (code === 200 || code === 202) acknowledged.add(number);
        onAnswer(code);
      }
    };
    await Promise.all(Array.from({ length: SENDERS }, sender));
  };
  const all = Array.from({ length: size }, (_, number) => String(number));

  const first = await startGateway(home);
  await send(first, ["0"], (code) => assert.equal(code, 202));
  await until("a call is under way", () => calls().length === 1);
  await send(first, all.slice(1), () => acknowledged.size >= size / 2 && first.child.kill(9));
  await first.ended;
  const beforeKill = acknowledged.size;
  assert.ok(beforeKill >= size / 2 && beforeKill < size, `${beforeKill} were acknowledged`);

  [open, hang] = [new Set(), false];
  const second = await startGateway(home);
  const unanswered = all.filter((number) => !acknowledged.has(number));
  await send(second, unanswered, (code) => assert.ok([200, 202].includes(code), `${code}`));
  await send(second, ["0", "1"], (code) => assert.equal(code, 200));
  const logged = () => new Set((first.stderr + second.stderr).match(/ run \d+/g)).size;
  // The kill may have come between the end of a run and its line in the log.
  await until("the queue has drained", () => logged() >= size - AT_ONCE, 15 * 60_000);

  const ended = await endedRuns(home, size);
  const keys = (kind) => ended.filter((run) => run.state.kind === kind).map((run) => run.key);
  const done = keys("done");
  const cut = keys("cut_short");
  assert.deepEqual([...done, ...cut].sort(), [...all].sort(), "each delivery has one run");
  assert.ok(cut.includes("0") && cut.length <= AT_ONCE, `cut short: ${cut}`);
  assert.equal(second.stderr.match(/was cut short/g).length, cut.length);
  const called = calls();
  assert.equal(new Set(called).size, called.length, "no call was repeated");
  assert.deepEqual(
    done.filter((number) => !called.includes(number)),
    [],
  );
  assert.ok(mostOpen > 1 && mostOpen <= AT_ONCE, `${mostOpen} ran at once`);
  t.diagnostic(`${beforeKill} acknowledged before the kill, ${cut.length} cut short`);
}
