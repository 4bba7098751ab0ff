import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { connect } from "node:net";
import { test } from "node:test";

import { hermes, homeWith } from "../support/command.mjs";
import { serversConfig } from "../support/programs.mjs";
import { startRemote } from "../support/remote-server.mjs";
import { scratch } from "../support/scratch.mjs";
import { inOrder, toolResults } from "../support/scripted-model.mjs";
import { until } from "../support/waiting.mjs";

const call = (tool, args = { a: 1 }) => ({ calls: [{ name: `mcp__s__${tool}`, arguments: args }] });
const ECHO = '{"a":1}';

/** What the model is told of each call in a turn against the server `entry`. */
async function resultsOf(t, entry, ...replies) {
  const script = (_, index) => {
    const reply = replies[index] ?? { text: "Done." };
    return typeof reply === "function" ? reply() : reply;
  };
  const { home, model } = await homeWith(t, script, () => ({ s: entry }));
  const { code, stderr } = await hermes(home, ["chat", "-q", "go"]);
  assert.equal(code, 0, stderr);
  return toolResults(model.requests.at(-1));
}

function echoThrough(home, entry, env) {
  home.config(serversConfig({ s: entry }));
  return hermes(home, ["mcp", "call", "s", "echo", ECHO], { env });
}

async function assertEchoes(running) {
  const { stdout, stderr } = await running;
  assert.equal(stdout, `${ECHO}\n`, stderr);
}

async function assertFails(running, cause) {
  const { code, stderr } = await running;
  assert.equal(code, 1);
  assert.match(stderr, cause);
}

test("a call follows the request for the server's own stream, even an unanswered one", async (t) => {
  const intercept = (_message, _response, request) => request.method === "GET";
  const { url, seen } = await startRemote(t, { intercept });
  await assertEchoes(echoThrough(scratch(t), { url }));
  const order = seen.map(({ method }) => method).filter((it) => /GET|tools\/call/.test(it));
  assert.deepEqual(order, ["GET", "tools/call"]);
});

for (const style of ["json", "stream", "sse"]) {
  test(`a message over 10 MiB fails that call alone (${style})`, async (t) => {
    const { url } = await startRemote(t, { style });
    const entry = { url, transport: style === "sse" ? "sse" : undefined };
    const big = (bytes) => call("big", { bytes });
    const [over, under] = await resultsOf(t, entry, big(10 << 20), big((10 << 20) - 200));
    assert.match(over, /over the limit of 10 MiB/);
    assert.match(under, /^x+\n\n\[\d+ bytes are left out/);
  });
}

test("an expired session gets a new one, and the call one retry", async (t) => {
  const remote = await startRemote(t);
  const expire = () => (remote.sessions.clear(), call("echo"));
  assert.deepEqual(await resultsOf(t, { url: remote.url }, expire), [ECHO]);
  assert.deepEqual([remote.calls(), remote.sessions.size], [2, 1]);
});

for (const moment of ["before", "inside"]) {
  test(`a call whose connection drops ${moment} the response is never sent again`, async (t) => {
    const remote = await startRemote(t, {
      intercept(message, response) {
        if (message.params?.arguments?.drop === undefined) return false;
        if (moment === "before") return response.destroy();
        response.writeHead(200, { "content-type": "text/event-stream" });
        return response.write(": working\n\n", () => response.destroy());
      },
    });
    const results = await resultsOf(
      t,
      { url: remote.url },
      call("echo", { drop: 1 }),
      call("echo"),
    );
    assert.match(results[0], /The outcome is unknown/);
    assert.deepEqual([results[1], remote.calls()], [ECHO, 2]);
  });
}

test("a call that gets an empty 200 or a 302 arrived once, and is not said to be unsent", async (t) => {
  const remote = await startRemote(t, {
    intercept: ({ params }, response) =>
      params?.arguments?.status &&
      response.writeHead(params.arguments.status, { location: "/mcp" }).end(),
  });
  const results = await resultsOf(
    t,
    { url: remote.url },
    call("echo", { status: 200 }),
    call("echo", { status: 302 }),
  );
  for (const result of results) assert.match(result, /The outcome is unknown/);
  assert.deepEqual([results.length, remote.calls()], [2, 2]);
});

test("a server that has moved for good is called at its new address", async (t) => {
  const { url } = await startRemote(t, {
    intercept: (_, response, request) =>
      request.url === "/mcp" && response.writeHead(301, { location: "/new" }).end(),
  });
  await assertEchoes(echoThrough(scratch(t), { url }));
});

test("a failed ping does not end a call that is still on its way", async (t) => {
  const pings = () => remote.seen.filter(({ method }) => method === "ping").length;
  const remote = await startRemote(t, {
    async intercept({ method, params }, response) {
      if (method === "ping" || params?.arguments?.fail) return response.writeHead(502).end();
      if (method === "tools/call") await until("it is pinged again", () => pings() > 1);
      return false;
    },
  });
  const both = { calls: [...call("echo").calls, ...call("echo", { fail: true }).calls] };
  const results = await resultsOf(t, { url: remote.url, supports_parallel_tool_calls: true }, both);
  assert.equal(results[0], ECHO);
});

test("a one-turn run waits for a server that is up at the second attempt", async (t) => {
  const remote = await startRemote(t, {
    intercept: (_, response) => remote.seen.length === 1 && response.writeHead(503).end(),
  });
  assert.deepEqual(await resultsOf(t, { url: remote.url }, call("echo")), [ECHO]);
});

test("a server that went away and came back is reconnected to by itself", async (t) => {
  const first = await startRemote(t, { style: "sse" });
  async function restart() {
    first.close();
    const second = await startRemote(t, { style: "sse", port: first.port });
    await until("it is asked for its tools", () =>
      second.seen.some((it) => it.method === "tools/list"),
    );
    return call("echo");
  }
  assert.deepEqual(await resultsOf(t, { url: first.url, transport: "sse" }, restart), [ECHO]);
});

test("a notification answered 200 or 204, and a GET answered 405 or 404, are accepted", async (t) => {
  for (const [notification, get] of [
    [200, 405],
    [204, 404],
  ]) {
    const { url } = await startRemote(t, {
      intercept: (message, response, { method }) =>
        message.id === undefined &&
        response
          .writeHead(method === "GET" ? get : notification)
          .end(notification === 200 ? "ok" : undefined),
    });
    await assertEchoes(echoThrough(scratch(t), { url }));
  }
});

test("a web page is said not to be an MCP endpoint", async (t) => {
  const { url } = await startRemote(t, {
    intercept: (_, response) =>
      response.writeHead(200, { "content-type": "text/html" }).end("<h1>Hi"),
  });
  await assertFails(echoThrough(scratch(t), { url }), /is not an MCP endpoint: it is a web page/);
});

test("an old SSE endpoint with no `transport` is found, and the next start goes straight to it", async (t) => {
  const home = scratch(t);
  const remote = await startRemote(t, { style: "sse" });
  await assertEchoes(echoThrough(home, { url: remote.url }));
  assert.equal(remote.seen.splice(0)[0].method, "initialize");
  await assertEchoes(echoThrough(home, { url: remote.url }));
  assert.equal(remote.seen[0].method, "GET");
});

test("credentials and custom headers follow a redirect on their own origin only", async (t) => {
  const other = await startRemote(t);
  const first = await startRemote(t, {
    intercept: (_, response, { url }) =>
      response.writeHead(307, { location: url === "/mcp" ? "/moved" : other.url }).end(),
  });
  const headers = { Authorization: "Bearer tok-0123456789abcdef", "X-Team": "blue" };
  await assertEchoes(echoThrough(scratch(t), { url: first.url, headers }));

  const carried = ({ seen }) =>
    new Set(seen.map(({ headers }) => `${headers.authorization} ${headers["x-team"]}`));
  assert.deepEqual(carried(first), new Set([`${headers.Authorization} blue`]));
  assert.deepEqual(carried(other), new Set(["undefined undefined"]));
});

/** A private CA, with a certificate for a server and one for a client. */
function certificates(home) {
  const openssl = (line) =>
    execFileSync("openssl", line.split(" "), { cwd: home.root, stdio: "pipe" });
  const make = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2";
  const leaf = `${make} -CA ca.pem -CAkey ca.key -addext basicConstraints=CA:FALSE`;
  openssl(`${make} -subj /CN=ca -keyout ca.key -out ca.pem`);
  openssl(
    `${leaf} -subj /CN=server -keyout server.key -out server.pem -addext subjectAltName=IP:127.0.0.1,DNS:mcp.test`,
  );
  openssl(`${leaf} -subj /CN=client -keyout client.key -out client.pem`);
  openssl("pkcs8 -topk8 -in client.key -out locked.key -passout pass:open-sesame-1234");
  return { key: home.read("server.key"), cert: home.read("server.pem"), ca: home.read("ca.pem") };
}

test("a private CA is trusted from the system's store or from ssl_verify, and not otherwise", async (t) => {
  const home = scratch(t);
  const { url } = await startRemote(t, { tls: certificates(home) });
  await assertFails(echoThrough(home, { url }), /invalid peer certificate/);
  await assertEchoes(echoThrough(home, { url }, { SSL_CERT_FILE: home.path("ca.pem") }));
  await assertEchoes(echoThrough(home, { url, ssl_verify: "~/ca.pem" }));
  await assertFails(echoThrough(home, { url, ssl_verify: "~/ca.key" }), /ca\.key cannot be used/);
  await assertEchoes(echoThrough(home, { url, ssl_verify: false }));
  assert.match((await hermes(home, ["mcp", "list"])).stderr, /warning: s: `ssl_verify` is false/);
});

test("a client certificate is presented, with its key in the file, beside it or encrypted", async (t) => {
  const home = scratch(t);
  const tls = { ...certificates(home), requestCert: true, rejectUnauthorized: true };
  const { url } = await startRemote(t, { tls });
  const using = (client_cert) => echoThrough(home, { url, ssl_verify: "~/ca.pem", client_cert });
  home.write(
    "both.pem",
    (home.read("client.key") + home.read("client.pem")).replaceAll("\n", "\r\n"),
  );

  await assertFails(using(undefined), /could not be reached/);
  await assertEchoes(using("~/both.pem"));
  await assertEchoes(using(["~/client.pem", "~/client.key"]));
  await assertEchoes(using(["~/client.pem", "~/locked.key", "open-sesame-1234"]));
  await assertFails(using(["~/client.pem", "~/locked.key", "wrong"]), /the password is wrong/);
  await assertFails(using("~/gone.pem"), /gone\.pem cannot be used/);
});

test("HTTPS_PROXY carries a remote server's traffic, and loopback bypasses it", async (t) => {
  const home = scratch(t);
  const remote = await startRemote(t, { tls: certificates(home) });
  const tunnels = new Set();
  // Whatever name it is given, it leads to our own server, so no name is ever looked up.
  const proxy = createServer().on("connect", (request, client) => {
    tunnels.add(request.url);
    const upstream = connect(remote.port, "127.0.0.1", () =>
      client.write("HTTP/1.1 200 OK\r\n\r\n"),
    );
    for (const socket of [client, upstream]) socket.on("error", () => {});
    client.pipe(upstream).pipe(client);
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  t.after(() => proxy.close());
  const env = { HTTPS_PROXY: `http://127.0.0.1:${proxy.address().port}` };

  await assertEchoes(echoThrough(home, { url: remote.url, ssl_verify: "~/ca.pem" }, env));
  assert.deepEqual([...tunnels], []);
  await assertEchoes(
    echoThrough(home, { url: "https://mcp.test/mcp", ssl_verify: "~/ca.pem" }, env),
  );
  assert.deepEqual([...tunnels], ["mcp.test:443"]);
});

test("a key that the server refuses is named as that, not as a sign-in", async (t) => {
  const { url } = await startRemote(t, {
    intercept: (_, response) => response.writeHead(401).end(),
  });
  const { home } = await homeWith(t, inOrder());
  await assertFails(
    echoThrough(home, { url, headers: { Authorization: "x" } }),
    /refused our credentials/,
  );
  await assertFails(
    echoThrough(home, { url }),
    /needs you to sign in\n {2}Run `hermes mcp login s`/,
  );
});
