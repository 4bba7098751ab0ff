// The clients of both official SDKs use `hermes mcp serve`, in both eras of the protocol.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";

import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

import { homeWith, start } from "../support/command.mjs";
import { hermesProgram, repository, scriptedServer } from "../support/programs.mjs";

/** The same steps as serve_client.py. */
async function typeScript(home, mode) {
  const questions = [];
  const progress = [];
  const client = new Client(
    { name: "test", version: "1" },
    { capabilities: { elicitation: { form: {} } }, versionNegotiation: { mode } },
  );
  client.setRequestHandler("elicitation/create", ({ params }) => {
    const decision = questions.push(params.message) === 1 ? "allow_once" : "deny";
    return { action: "accept", content: { decision } };
  });
  const args = ["mcp", "serve"];
  await client.connect(
    new StdioClientTransport({ command: hermesProgram, args, env: home.env, cwd: home.root }),
  );
  try {
    const call = (name, values, options) => client.callTool({ name, arguments: values }, options);
    const { tools } = await client.listTools();
    const onprogress = ({ message }) => progress.push(message);
    const asked = (await call("ask", { prompt: "Feed the okapi" }, { onprogress }))
      .structuredContent;
    const key = { session_key: asked.session_key };
    const { messages } = (await call("messages_read", key)).structuredContent;
    return {
      name: client.getServerVersion().name,
      version: client.getNegotiatedProtocolVersion(),
      readOnly: Object.fromEntries(tools.map((it) => [it.name, it.annotations.readOnlyHint])),
      ...{ questions, progress, asked, messages },
      listed: (await call("conversations_list", {})).structuredContent.count,
      title: (await call("conversation_get", key)).structuredContent.display_name,
      attached: (await call("attachments_fetch", { ...key, message_id: messages[0].id }))
        .structuredContent.count,
      found: (await call("session_search", { query: "okapi" })).content[0].text,
    };
  } finally {
    await client.close();
  }
}

async function python(home, mode) {
  const program = join(repository, ".tools", "python", "bin", "python");
  const script = join(import.meta.dirname, "serve_client.py");
  const { code, stdout, stderr } = await start(home, program, [script, hermesProgram, mode]).ended;
  assert.equal(code, 0, stderr);
  return JSON.parse(stdout);
}

function twoCalls({ messages }) {
  const results = messages.filter(({ role }) => role === "tool").map(({ content }) => content);
  if (results.length === 2) return { text: results.join(" / ") };
  return { calls: [{ name: "mcp__s__echo", arguments: { n: results.length } }] };
}

for (const use of [typeScript, python]) {
  for (const [mode, version] of [
    ["legacy", "2025-11-25"],
    ["auto", "2026-07-28"],
  ]) {
    test(`the ${use.name} client asks and reads in revision ${version}`, async (t) => {
      const servers = () => ({ s: scriptedServer({}, { tools: { ask: "echo" } }) });
      const { home } = await homeWith(t, twoCalls, servers);
      const { asked, progress, messages, found, ...seen } = await use(home, mode);
      assert.deepEqual(seen, {
        name: "hermes",
        version,
        readOnly: {
          conversations_list: true,
          conversation_get: true,
          messages_read: true,
          attachments_fetch: true,
          session_search: true,
          events_poll: true,
          events_wait: true,
          channels_list: true,
          messages_send: false,
          permissions_list_open: true,
          permissions_respond: false,
          ask: false,
        },
        questions: [0, 1].map((n) => `Hermes wants to run echo on 's' with {"n":${n}}`),
        listed: 1,
        title: "Feed the okapi",
        attached: 0,
      });
      assert.match(asked.answer, /^\{"n":0\} \/ Not run: the user denied/);
      assert.ok(progress.includes("Running mcp__s__echo"), progress.join());
      assert.deepEqual(
        messages.map((it) => it.content),
        ["Feed the okapi", asked.answer],
      );
      assert.ok(found.includes(asked.session_key), found);
    });
  }
}
