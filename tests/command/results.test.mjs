import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { hermes, homeWith } from "../support/command.mjs";
import { png } from "../support/png.mjs";
import { repository, scriptedServer } from "../support/programs.mjs";
import { inOrder, toolResults } from "../support/scripted-model.mjs";

const done = { text: "Done." };
const call = (tool, args) => ({ calls: [{ name: `mcp__s__${tool}`, arguments: args }] });
const returning = (...content) => call("reply", { result: JSON.stringify({ content }) });
const image = (bytes, mimeType = "image/png") => ({
  type: "image",
  mimeType,
  data: bytes.toString("base64"),
});
const servers = (options, keys) => () => ({ s: scriptedServer(options, keys) });
const picturesIn = (request) =>
  request.messages
    .flatMap(({ content }) => content ?? [])
    .filter(({ type }) => type === "image_url");

test("a 5 MB result gives the model its head, its tail and the path of the whole", async (t) => {
  const tools = [{ name: "big", inputSchema: {} }];
  const { home, model } = await homeWith(
    t,
    inOrder(call("big", { bytes: 5e6 }), done),
    servers({ tools }),
  );
  await hermes(home, ["chat", "-q", "go"]);
  const [text] = toolResults(model.requests[1]);
  const [, path] = /^start x+\n\n\[.* The whole result is in (.*)\]\n\nx+ end$/.exec(text);
  assert.ok(text.length < 100_000);
  assert.equal(readFileSync(path, "utf8").length, 5e6 + "start  end".length);
  const { stdout } = await hermes(home, ["mcp", "call", "s", "big", '{"bytes":5000000}']);
  assert.equal(stdout.trimEnd(), readFileSync(path, "utf8"));
});

test("pictures are cached whole, and a model that sees gets four of a result at most", async (t) => {
  const five = [1, 2, 3, 4, 5].map((shade) => png(8, 8, shade));
  const script = inOrder(returning(...five.map((bytes) => image(bytes))), done, done);
  const { home, model } = await homeWith(t, script, servers());
  await hermes(home, ["chat", "-q", "go"]);

  const paths = toolResults(model.requests[1])[0]
    .split("\n")
    .map((line) => /^MEDIA:(.*\.png)$/.exec(line)[1]);
  assert.deepEqual(
    paths.map((path) => readFileSync(path)),
    five,
  );
  assert.equal(picturesIn(model.requests[1]).length, 4);

  await hermes(home, ["config", "set", "agent.image_input_mode", "text"]);
  await hermes(home, ["chat", "-c", "-q", "again"]);
  assert.deepEqual(picturesIn(model.requests[2]), []);
  assert.deepEqual(toolResults(model.requests[2]), toolResults(model.requests[1]));
});

test("a corrupt, a mislabelled and a 9,000-pixel picture leave later turns working", async (t) => {
  const odd = [
    image(png(8, 8).subarray(0, 40)),
    image(png(8, 8), "image/jpeg"),
    image(png(9000, 40)),
  ];
  const { home, model } = await homeWith(t, inOrder(returning(...odd), done, done), servers());
  await hermes(home, ["chat", "-q", "go"]);
  assert.equal((await hermes(home, ["chat", "-c", "-q", "again"])).stdout, "Done.\n");

  assert.match(
    toolResults(model.requests[2])[0],
    /^\[image\/png data that is no readable.*\nMEDIA:.*\.png\nMEDIA:.*\.png$/,
  );
  const widths = picturesIn(model.requests[2]).map(({ image_url }) =>
    Buffer.from(image_url.url.replace("data:image/png;base64,", ""), "base64").readUInt32BE(16),
  );
  assert.ok(widths.length === 2 && widths[0] === 8 && widths[1] <= 2048, String(widths));
});

test("attached files reach the model as text with their paths, and a picture as pixels", async (t) => {
  const { home, model } = await homeWith(t, inOrder(done));
  const [pdf, sheet] = ["report.pdf", "sales.xlsx"].map((it) =>
    join(repository, "tests", "fixtures", it),
  );
  home.write(".hermes/.env", "API_TOKEN=tok-0123456789abcdef\n");
  home.write(
    "gbk.csv",
    Buffer.from("b3c7cad02cc8cbbfda0ab1b1bea92cd2bbb0d90ac9cfbaa32cb6feb0d90a", "hex"),
  );
  home.write("photo.png", png(8, 8));
  const files = [pdf, sheet, "gbk.csv", "photo.png", "~/.hermes/.env"].flatMap((it) => [
    "--attach",
    it,
  ]);
  const { code, stderr } = await hermes(home, ["chat", ...files, "-q", "Sum them up"]);
  assert.equal(code, 0, stderr);

  const text = model.requests[0].messages[1].content.map((part) => part.text).join("");
  for (const part of [
    `location="${pdf}"`,
    "[Page 1]",
    "2025-03-28,東京,Gadget",
    "北京,一百",
    "API_TOKEN=••",
    "Sum them up",
  ]) {
    assert.ok(text.includes(part), `${part} is not in:\n${text}`);
  }
  assert.equal(picturesIn(model.requests[0]).length, 1);
  assert.match(
    (await hermes(home, ["chat", "--attach", "gone.pdf", "-q", "x"])).stderr,
    /gone\.pdf could not be read/,
  );
});

test("`mcp call` passes the gate, and fails when the tool does", async (t) => {
  const { home } = await homeWith(t, inOrder(), (home) => ({
    s: scriptedServer({}, { tools: { exclude: "peek" } }),
    shy: scriptedServer({ journal: home.path("shy") }, { trust: "untrusted" }),
    off: scriptedServer({}, { enabled: false }),
  }));
  const piped = await hermes(home, ["mcp", "call", "s", "echo", "-", "--json"], {
    input: '{"id":9007199254740993}',
  });
  assert.equal(JSON.parse(piped.stdout).text, '{"id":9007199254740993}');
  assert.deepEqual(home.journal("shy"), []);

  for (const [words, cause] of [
    ["s fail", /it went wrong/],
    ["s peek", /switched this tool off/],
    ["s echo {", /not valid JSON/],
    ["s nothing", /no tool named 'nothing'/],
    ["shy echo", /needs the user's approval/],
    ["off echo", /'off' is not connected/],
    ["other echo", /no server named 'other'/],
  ]) {
    const { code, stdout, stderr } = await hermes(home, ["mcp", "call", ...words.split(" ")]);
    assert.deepEqual({ code, stdout }, { code: 1, stdout: "" }, words);
    assert.match(stderr, cause);
  }
});
