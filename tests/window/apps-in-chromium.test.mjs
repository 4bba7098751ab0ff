// On Windows the window is WebView2, which is Chromium. So Chromium opens the page that we serve.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { createServer } from "node:net";

import { homeWith } from "../support/command.mjs";
import { callReply, inOrder } from "../support/scripted-model.mjs";
import { until } from "../support/waiting.mjs";
import { inApp } from "./app-frame.mjs";
import { windowTest } from "./desktop.mjs";
import { appServer } from "./test-app.mjs";

windowTest("in Chromium, an app connects to its declared hosts alone", async (t, open) => {
  const reached = new Set();
  const listen = async (name) => {
    const server = createServer((socket) => reached.add(name) && socket.destroy());
    t.after(() => server.close());
    await once(server.listen(0, "127.0.0.1"), "listening");
    return server.address().port;
  };
  const [hint, turn, socket, declared] = await Promise.all(
    ["preconnect", "TURN", "socket", "fetch"].map(listen),
  );
  const udp = createSocket("udp4").on("message", () => reached.add("STUN"));
  t.after(() => udp.close());
  await once(udp.bind(0, "127.0.0.1"), "listening");

  const csp = { connectDomains: ["https://*.a.test", "wss://b.test:8443"] };
  const script = inOrder(callReply("mcp__s__show"), { text: "Shown." });
  const { home } = await homeWith(t, script, (home) => ({ s: appServer(home, { csp }) }));
  const iceServers = [
    { urls: `stun:127.0.0.1:${udp.address().port}` },
    { urls: `turn:127.0.0.1:${turn}?transport=tcp`, username: "a", credential: "b" },
  ];
  home.write(
    "app.html",
    `<link rel="preconnect" href="http://127.0.0.1:${hint}"><script>
    if (navigator.userAgent.includes("HeadlessChrome")) {
      const call = new RTCPeerConnection(${JSON.stringify({ iceServers })});
      call.createDataChannel("out");
      call.setLocalDescription();
      // These come last, so that the test knows when the others would have arrived.
      setTimeout(() => [fetch("https://api.a.test/data"), new WebSocket("wss://b.test:8443/")], 2000);
    }
    </script>`,
  );
  const app = await open(home);
  await app.shows("tools from 1 server");
  await app.say("show it");
  await app.press("Allow these addresses");
  const address = await inApp(app, () => app.run(() => new URL(".", location.href).href));

  const hosts = [`api.a.test 127.0.0.1:${declared}`, `b.test 127.0.0.1:${socket}`, "* ~NOTFOUND"];
  const chromium = spawn(
    "chromium",
    [
      ...["--headless", "--disable-gpu", "--no-first-run", "--disable-background-networking"],
      ...["--no-proxy-server", "--allow-loopback-in-peer-connection", "--remote-debugging-pipe"],
      ...(process.getuid() === 0 ? ["--no-sandbox"] : []),
      `--host-resolver-rules=${hosts.map((it) => `MAP ${it}`).join()},EXCLUDE 127.0.0.1`,
      `--user-data-dir=${home.path("chromium")}`,
      address,
    ],
    { env: home.env, stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"] },
  );
  home.after(() => chromium.kill());
  await until("it reaches its hosts", () => reached.has("fetch") && reached.has("socket"));
  assert.deepEqual([...reached].sort(), ["fetch", "socket"]);
});
