import { spawn } from "node:child_process";

import { startKeyring } from "../support/keyring.mjs";
import { until } from "../support/waiting.mjs";

/** A session bus for a window's `env`. `announces` waits for a notification on it. */
export async function busWithNotifications(t) {
  const bus = await startKeyring();
  t.after(bus.close);
  const monitor = spawn("dbus-monitor", ["--session", "member=Notify"], {
    env: { PATH: process.env.PATH, ...bus.env },
  });
  t.after(() => monitor.kill());
  let heard = "";
  monitor.stdout.on("data", (chunk) => (heard += chunk));
  await until("the monitor listens", () => heard.includes("NameLost"));
  return {
    env: bus.env,
    heard: () => heard,
    announces: (title, body) =>
      until(`“${title}” is announced`, () =>
        new RegExp(`"${title}"\\s+string "${body}"`).test(heard),
      ),
  };
}
