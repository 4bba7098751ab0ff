import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { createServer } from "node:http";
import { text as readText } from "node:stream/consumers";

import { machineAt } from "./sandbox.mjs";

const KEY = "dtn_0123456789abcdef0123";
const TOKEN = "minted-token";
const FRAMES_PER_STREAM = 7;

/**
 * A stand-in for the part of Daytona's v2 API that the backend uses, as the `daytona` 2.17 SDK
 * describes it. It is awkward on purpose: the first token has expired, the first request to create
 * is refused as too many, and every log stream is cut after a few frames.
 */
export async function startDaytona(home) {
  const requests = [];
  const processes = [];
  const machine = machineAt(home.path("remote"));
  let status;
  let isBusy = true;
  const remove = () => {
    status = "deleted";
    for (const { child } of processes) child.stdin.end();
  };

  const api = {
    "GET /sandboxes": () => ({ items: [] }),
    "POST /images": () => ({ id: "img_1" }),
    "GET /images/img_1": () => ({ id: "img_1", status: "ready" }),
    "POST /sandboxes": (_, response) => {
      if (isBusy) {
        isBusy = false;
        return void response.writeHead(429, { "retry-after": "0" }).end("{}");
      }
      status = "running";
      return { id: "sbx_1", status: "pending", access_token: "expired-token" };
    },
    "GET /sandboxes/sbx_1": () => ({ id: "sbx_1", status, toolbox_proxy_url: `${url}/toolbox` }),
    "POST /sandboxes/sbx_1/access-token": () => ({ access_token: TOKEN }),
    "DELETE /sandboxes/sbx_1": () => remove() ?? {},
  };
  const toolbox = {
    POST: ({ argv }) => ({ id: `${processes.push(run([...machine, ...argv])) - 1}` }),
    "POST stdin": ({ data, encoding, eof }, _, { child }) => {
      child.stdin.write(Buffer.from(data, encoding === "base64" ? "base64" : "utf8"));
      if (eof) child.stdin.end();
      return {};
    },
    "GET logs": (_, response, process, query) => follow(process, query.get("cursor"), response),
  };

  const server = createServer(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, url);
    const body = JSON.parse((await readText(request).catch(() => "")) || "null");
    requests.push({ method: request.method, path: pathname, body });
    const [inside, id, part] =
      /^\/toolbox\/sbx_1\/processes(?:\/(\d+)\/(\w+))?$/.exec(pathname) ?? [];
    const route = inside
      ? toolbox[part ? `${request.method} ${part}` : request.method]
      : api[`${request.method} ${pathname}`];
    const send = (code, value) => response.writeHead(code).end(JSON.stringify(value));
    if (request.headers.authorization !== `Bearer ${inside ? TOKEN : KEY}`) {
      return send(401, { message: "Invalid credentials." });
    }
    if (!route || (inside && status !== "running")) return send(404, { message: "Not found." });
    const value = route(body, response, processes[id], searchParams);
    return value && send(200, value);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${server.address().port}`;
  home.after(() => {
    remove();
    server.closeAllConnections();
    server.close();
  });
  const lease = () => requests.find((it) => it.body?.lifecycle_policy)?.body.lifecycle_policy;
  return {
    terminal: { backend: "daytona" },
    env: { DAYTONA_API_KEY: KEY, DAYTONA_V2_API_URL: url },
    folder: "/workspace",
    requests,
    /** Lets the sandbox's time limit pass, as it does once nobody renews it. */
    wait: () => lease().on_timeout === "delete" && lease().timeout_seconds > 0 && remove(),
    isClean: () => status === "deleted",
  };
}

function run(args) {
  const child = spawn("bwrap", args);
  const process = { child, frames: [], changes: new EventEmitter(), isOver: false };
  child.stdin.on("error", () => {});
  for (const channel of ["stdout", "stderr"]) {
    child[channel].on("data", (bytes) => {
      const cursor = `${process.frames.length + 1}`;
      process.frames.push({ channel, cursor, data: bytes.toString("base64"), timestamp: 0 });
      process.changes.emit("change");
    });
  }
  child.on("close", () => {
    process.isOver = true;
    process.changes.emit("change");
  });
  return process;
}

function follow(process, cursor, response) {
  response.writeHead(200, { "content-type": "text/event-stream" }).write(": open\n\n");
  const event = (name, data) => `event: ${name}\ndata: ${JSON.stringify(data)}\n\n`;
  let next = Number(cursor);
  const last = next + FRAMES_PER_STREAM;
  const send = () => {
    if (response.writableEnded) return;
    for (const frame of process.frames.slice(next, last)) response.write(event("log", frame));
    next = Math.min(process.frames.length, last);
    if (next === last) response.end();
    else if (process.isOver) response.end(event("eof", { cursor: `${next}` }));
  };
  process.changes.on("change", send);
  response.on("close", () => process.changes.off("change", send));
  send();
}
