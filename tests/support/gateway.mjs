import assert from "node:assert/strict";
import { createHmac, randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";

import { Webhook } from "standardwebhooks";

import { json, startHermes } from "./command.mjs";
import { until } from "./waiting.mjs";

export const SECRET = `whsec_${Buffer.from("a made-up key, for these tests only").toString("base64")}`;

export const status = (home) => json(home, "gateway", "status");

/** Oldest first. */
export const runs = async (home) =>
  (await json(home, "gateway", "runs", "--limit", "10000")).sort((a, b) => a.id - b.id);

/** The runs, once `count` of them have ended. */
export const endedRuns = (home, count) =>
  until(`${count} runs have ended`, async () => {
    const all = await runs(home);
    return all.filter((run) => run.ended_at !== null).length >= count && all;
  });

/**
 * Runs `hermes gateway run` until the test ends. Beside what `startHermes` gives, it has
 * `logs(text)`, which waits for that in its log, and `url()`, which waits for its listener.
 */
export async function startGateway(home, env) {
  const gateway = startHermes(home, ["gateway", "run"], env);
  const waiting = (what, probe) =>
    until(what, probe).catch((cause) => {
      throw new Error(`${cause.message}. It logged:\n${gateway.stderr}`, { cause });
    });
  gateway.logs = (text) => waiting(`the gateway logs ${text}`, () => gateway.stderr.includes(text));
  gateway.url = () =>
    waiting("it listens", () => [...gateway.stderr.matchAll(/webhook: (http\S+)\n/g)].at(-1)?.[1]);
  await gateway.logs("started as process");
  return gateway;
}

/** The `platforms:` block of a config.yaml that listens on a free port. */
export const webhookConfig = (routes, extra) =>
  `platforms:\n  webhook: ${JSON.stringify({
    enabled: true,
    extra: { port: 0, secret: SECRET, routes, ...extra },
  })}\n`;

/** The headers that the official Standard Webhooks library gives a delivery. */
export const signed = (body, { id = randomUUID(), at = new Date(), secret = SECRET } = {}) => ({
  "webhook-id": id,
  "webhook-timestamp": String(Math.floor(at / 1000)),
  "webhook-signature": new Webhook(secret).sign(id, at, body),
});

/** The headers that GitHub gives a delivery. */
export const asGitHub = (secret, body, event, id) => ({
  "x-hub-signature-256": `sha256=${createHmac("sha256", secret).update(body).digest("hex")}`,
  "x-github-event": event,
  "x-github-delivery": id,
});

/** Resolves with the status. */
export async function post(url, body, headers = signed(body)) {
  const response = await fetch(url, { method: "POST", body, headers });
  await response.arrayBuffer();
  return response.status;
}

/** Waits until these are the counts of dropped deliveries, as {"SOURCE REASON": count}. */
export async function drops(home, expected) {
  let counts;
  await until("the drops are counted", async () => {
    const all = (await status(home)).drops;
    counts = Object.fromEntries(all.map((it) => [`${it.source} ${it.reason}`.trim(), it.count]));
    return isDeepStrictEqual(counts, expected);
  }).catch(() => assert.deepEqual(counts, expected));
}
