import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";

import { WebSocketServer } from "ws";

import { until } from "./waiting.mjs";

const BOT_TOKEN = "xoxb-0000-standIn0123456789abcdef";
export const APP_TOKEN = "xapp-1-A000-standIn0123456789abcdef";

function contentOf(body) {
  const blocks = JSON.parse(body.blocks);
  const inside = (type) => blocks.filter((it) => it.type === type).flatMap((it) => it.elements);
  const runs = inside("rich_text").flatMap((part) => part.elements);
  const buttons = inside("actions").map((it) => [it.text.text, it.value]);
  const isValid =
    blocks.length <= 50 &&
    runs.every((run) => run.text) &&
    buttons.every(([label]) => label.length <= 75) &&
    new Set(inside("actions").map((it) => it.action_id)).size === buttons.length;
  if (!isValid) throw new Error("invalid_blocks");
  if (body.text.length > 40000) throw new Error("msg_too_long");
  return { words: runs.map((run) => run.text).join(""), runs, buttons, body };
}

/**
 * A stand-in for the Web API and Socket Mode on loopback, until test `t` ends. `intercept(method,
 * body)` may return {error} or {retryAfter}. `sent` holds {chat, thread, words, runs, buttons, file}.
 */
export async function startSlack(t, { intercept } = {}) {
  const sent = [];
  const calls = [];
  const receipts = [];
  const files = new Map();
  const tickets = new Set();
  let count = 0;
  let seen = 0;
  let socket;

  const add = (chat, thread, content) => {
    const message = { chat: chat.replace(/^U/, "D"), thread, ...content };
    message.ts = `${sent.push(message)}.000100`;
    return { channel: message.chat, ts: message.ts };
  };
  const methods = {
    "auth.test": () => ({ user: "hermes", user_id: "UBOT", bot_id: "B1" }),
    "apps.connections.open": () => {
      tickets.add(`/link/?ticket=${(count += 1)}`);
      return { url: `${origin.replace("http", "ws")}/link/?ticket=${count}` };
    },
    "chat.postMessage": (body) => add(body.channel, body.thread_ts, contentOf(body)),
    "chat.update": (body) => {
      const message = sent.find((it) => it.ts === body.ts && it.chat === body.channel);
      if (!message) throw new Error("message_not_found");
      // Unlike a new message, an update is not cut to fit.
      if (Buffer.byteLength(body.text) > 4000) throw new Error("msg_too_long");
      Object.assign(message, contentOf(body));
    },
    "conversations.replies": ({ channel, ts }) => {
      const first = sent.find((it) => it.ts === ts && it.chat === channel);
      if (!first) throw new Error("thread_not_found");
      const { text, blocks } = first.body;
      return {
        messages: [{ type: "message", ts, bot_id: "B1", text, blocks: JSON.parse(blocks) }],
      };
    },
    "chat.postEphemeral": () => ({}),
    "conversations.open": ({ users }) => ({ channel: { id: users.replace(/^U/, "D") } }),
    "files.getUploadURLExternal": () => ({
      file_id: `F${(count += 1)}`,
      upload_url: `${origin}/files/F${count}`,
    }),
    "files.completeUploadExternal": (body) => {
      const [{ id, title }] = JSON.parse(body.files);
      if (!/^[CDG]/.test(body.channel_id)) throw new Error("invalid_arguments");
      const file = { name: title, bytes: files.get(id) };
      return add(body.channel_id, body.thread_ts, { words: "", file });
    },
  };

  const server = createServer(async (request, response) => {
    const [[, area, name], bytes] = [request.url.split("/"), await buffer(request)];
    const token = name === "apps.connections.open" ? APP_TOKEN : BOT_TOKEN;
    const isKnown = request.headers.authorization === `Bearer ${token}`;
    if (area === "moved") return response.writeHead(302, { location: files.get(name) }).end();
    if (area === "files") {
      if (request.method === "POST") return response.end(files.set(name, bytes) && "OK");
      if (isKnown && files.has(name)) return response.end(files.get(name));
      return response.writeHead(302, { location: `/?redir=${request.url}` }).end();
    }
    const body = Object.fromEntries(new URLSearchParams(bytes.toString()));
    calls.push({ method: name, body, at: performance.now() });
    try {
      const { error, retryAfter } = intercept?.(name, body) ?? {};
      if (retryAfter) response.writeHead(429, { "retry-after": retryAfter });
      if (retryAfter || error || !isKnown) {
        throw new Error(error ?? (retryAfter ? "ratelimited" : "invalid_auth"));
      }
      return response.end(JSON.stringify({ ok: true, ...methods[name](body) }));
    } catch (error) {
      return response.end(JSON.stringify({ ok: false, error: error.message }));
    }
  });
  const sockets = new WebSocketServer({
    server,
    verifyClient: ({ req }) => tickets.delete(req.url),
  });
  sockets.on("connection", (opened) => {
    socket = opened.on("error", () => {});
    socket.on("message", (text) => receipts.push(JSON.parse(text).envelope_id));
    socket.send(JSON.stringify({ type: "hello", num_connections: 1 }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const origin = `http://127.0.0.1:${server.address().port}`;
  t.after(() => {
    sockets.clients.forEach((it) => it.terminate());
    server.close().closeAllConnections();
  });

  /** Resolves once the envelope is acknowledged. */
  async function deliver(type, payload) {
    await until("the socket is open", () => socket?.readyState === 1);
    const id = `e${(count += 1)}`;
    socket.send(JSON.stringify({ type, envelope_id: id, payload }));
    await until(`${id} is acknowledged`, () => receipts.includes(id));
  }
  return {
    ...{ sent, files, deliver, origin },
    config: `slack:\n  base_url: ${origin}/api\n`,
    env: `SLACK_BOT_TOKEN=${BOT_TOKEN}\nSLACK_APP_TOKEN=${APP_TOKEN}\nSLACK_ALLOWED_USERS=U7\n`,
    calls: (method) => calls.filter((it) => it.method === method),
    /** Asks for a new connection, or with no reason just drops this one. */
    disconnect(reason) {
      if (reason) socket.send(JSON.stringify({ type: "disconnect", reason }));
      else socket.terminate();
      socket = undefined;
    },
    /** User U7 is the listed one. */
    write(text, { user = "U7", channel = user.replace(/^U/, "D"), ...more } = {}) {
      const channel_type = channel.startsWith("D") ? "im" : "channel";
      const event = { type: "message", ts: `${(count += 1)}.5`, user, channel, channel_type, text };
      return deliver("events_api", { type: "event_callback", event: { ...event, ...more } });
    },
    press({ chat, ts, buttons }, label, user = "U7") {
      const [, value] = buttons.find(([text]) => text === label);
      const where = { user: { id: user }, channel: { id: chat }, message: { ts } };
      return deliver("interactive", { type: "block_actions", ...where, actions: [{ value }] });
    },
    /** A copy of the next message that matches, after the one that was waited for last. */
    async sees(pattern) {
      const next = () => sent.slice(seen).find((it) => pattern.test(it.file?.name ?? it.words));
      const message = await until(`Slack shows ${pattern}`, next).catch((cause) => {
        throw new Error(`${cause.message}: ${JSON.stringify(sent.map((it) => it.words))}`);
      });
      seen = sent.indexOf(message) + 1;
      return { ...message };
    },
  };
}
