import { randomInt } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:net";

/**
 * A free loopback port, for a program that cannot choose its own. It lies below the range that the
 * system gives out, where another test could be given it before the program has bound it, and below
 * the fixed ports of other tests.
 */
export async function freePort() {
  const port = randomInt(10_000, 18_000);
  const probe = createServer().listen(port, "127.0.0.1");
  try {
    await once(probe, "listening");
  } catch (error) {
    if (error.code === "EADDRINUSE") return freePort();
    throw error;
  }
  await once(probe.close(), "close");
  return port;
}
