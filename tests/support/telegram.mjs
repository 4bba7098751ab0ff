import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";

import { until } from "./waiting.mjs";

export const TELEGRAM_TOKEN = "4200000001:AAHstandIn-token_0123456789abcdefghijk";
const BOT = { id: 4200000001, is_bot: true, first_name: "Hermes", username: "hermes_test_bot" };
const ENTITIES = { "&lt;": "<", "&gt;": ">", "&amp;": "&", "&quot;": '"' };
const TAG = /^<(\/?)(b|i|s|code|pre|a)( href="[^"<>]*")?>$/;

const refusal = (code, description, parameters) => ({ code, description, parameters });
export const floodWait = (seconds) =>
  refusal(429, `Too Many Requests: retry after ${seconds}`, { retry_after: seconds });
export const badGateway = refusal(502, "Bad Gateway");
export const badRequest = (why) => refusal(400, `Bad Request: ${why}`);

/** The words of a text in Telegram's HTML. Throws where Telegram would refuse it. */
function wordsOf(html) {
  const open = [];
  const words = html.replace(/<[^<>]*>|&\w+;|[<>&]/g, (mark) => {
    if (ENTITIES[mark]) return ENTITIES[mark];
    const [, closes, name] = TAG.exec(mark) ?? [];
    if (!name || (closes && open.pop() !== name)) throw badRequest("can't parse entities");
    if (!closes) open.push(name);
    return "";
  });
  if (open.length > 0) throw badRequest("can't parse entities");
  return words;
}

function contentOf({ text, parse_mode, reply_markup }) {
  const words = parse_mode === "HTML" ? wordsOf(text) : text;
  if (!words.trim()) throw badRequest("message text is empty");
  if (words.length > 4096) throw badRequest("message is too long");
  const buttons = (reply_markup?.inline_keyboard ?? []).flat();
  if (buttons.some((it) => Buffer.byteLength(it.callback_data) > 64)) {
    throw badRequest("BUTTON_DATA_INVALID");
  }
  return { words, raw: text, buttons: buttons.map((it) => [it.text, it.callback_data]) };
}

/**
 * A stand-in for the Bot API on loopback, until test `t` ends. `intercept(method, body)` may return
 * a refusal. `sent` holds the bot's messages as {chat, thread, words, raw, buttons, file}.
 */
export async function startTelegram(t, { intercept } = {}) {
  const sent = [];
  const calls = [];
  const files = new Map();
  let updates = [];
  let lastId = 0;
  let seen = 0;
  let wake = () => {};

  const add = ({ chat_id, message_thread_id }, content) => {
    const message = { chat: Number(chat_id), thread: message_thread_id, ...content };
    message.id = sent.push(message);
    return { message_id: message.id };
  };
  const addFile = async (body, kind) => {
    const bytes = Buffer.from(await body[kind].arrayBuffer());
    return add(body, { words: "", buttons: [], file: { kind, name: body[kind].name, bytes } });
  };
  const methods = {
    // Group Privacy is on for a new bot.
    getMe: () => ({ ...BOT, can_read_all_group_messages: false }),
    async getUpdates({ offset, timeout }) {
      updates = updates.filter((it) => it.update_id >= offset);
      if (updates.length === 0 && timeout > 0) await new Promise((resolve) => (wake = resolve));
      return updates.slice(0, 100);
    },
    sendMessage: (body) => add(body, contentOf(body)),
    editMessageText: (body) => Object.assign(sent[body.message_id - 1], contentOf(body)) && true,
    sendPhoto: (body) => addFile(body, "photo"),
    sendDocument: (body) => addFile(body, "document"),
    getFile: ({ file_id }) => ({ file_id, file_path: `documents/${file_id}` }),
    answerCallbackQuery: () => true,
    sendChatAction: () => true,
  };

  async function answer(request, bytes) {
    const [, token, method] = /^\/bot([^/]*)\/(\w+)$/.exec(request.url) ?? [];
    if (token !== TELEGRAM_TOKEN) throw refusal(401, "Unauthorized");
    if (!methods[method]) throw refusal(404, "Not Found");
    const body =
      request.headers["content-type"] === "application/json"
        ? JSON.parse(bytes)
        : Object.fromEntries(await new Response(bytes, { headers: request.headers }).formData());
    calls.push({ method, body, at: performance.now() });
    const refused = await intercept?.(method, body);
    if (refused) throw refused;
    return methods[method](body);
  }

  const server = createServer(async (request, response) => {
    const file = files.get(request.url.replace(`/file/bot${TELEGRAM_TOKEN}/documents/`, ""));
    if (file) return response.end(file);
    try {
      const result = await answer(request, await buffer(request));
      return response.end(JSON.stringify({ ok: true, result }));
    } catch ({ code, description, parameters }) {
      const body = { ok: false, error_code: code, description, parameters };
      return response.writeHead(Number(code) || 500).end(JSON.stringify(body));
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());

  const deliver = (update) => {
    updates.push({ ...update, update_id: (lastId += 1) });
    wake();
    return update;
  };
  const chatOf = (id) => ({ id, type: id < 0 ? "supergroup" : "private" });
  return {
    ...{ sent, files, deliver },
    config: `telegram:\n  base_url: http://127.0.0.1:${server.address().port}/bot\n`,
    env: `TELEGRAM_BOT_TOKEN=${TELEGRAM_TOKEN}\nTELEGRAM_ALLOWED_USERS=7\n`,
    calls: (method) => calls.filter((it) => it.method === method),
    /** User 7 is the listed one. */
    write(text, { user = 7, chat = user, ...more } = {}) {
      const from = { id: user, is_bot: false, first_name: "Someone" };
      const date = Math.floor(Date.now() / 1000);
      return deliver({
        message: { message_id: lastId + 1, date, from, chat: chatOf(chat), text, ...more },
      });
    },
    press({ id, chat, buttons }, label, user = 7) {
      const [, data] = buttons.find(([text]) => text === label);
      const message = { message_id: id, chat: chatOf(chat) };
      return deliver({ callback_query: { id: `q${lastId}`, from: { id: user }, message, data } });
    },
    /** A copy of the next message that matches, after the one that was waited for last. */
    async sees(pattern) {
      const next = () => sent.slice(seen).find((it) => pattern.test(it.file?.name ?? it.words));
      const message = await until(`Telegram shows ${pattern}`, next).catch((cause) => {
        throw new Error(`${cause.message}: ${JSON.stringify(sent.map((it) => it.words))}`);
      });
      seen = message.id;
      return { ...message };
    },
  };
}
