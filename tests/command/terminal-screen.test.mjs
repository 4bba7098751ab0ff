import assert from "node:assert/strict";
import { statSync } from "node:fs";
import { test } from "node:test";

import { homeWith } from "../support/command.mjs";
import { processesWith, scriptedServer } from "../support/programs.mjs";
import { hermesOnScreen, KEYS, RICH_REPLY } from "../support/screen.mjs";
import { inOrder, lastSaid, toolResults } from "../support/scripted-model.mjs";
import { gate, until } from "../support/waiting.mjs";

const untrusted = (home) => ({
  s: scriptedServer({ journal: home.path("journal") }, { trust: "untrusted" }),
});

async function type(screen, keys) {
  await until("the prompt waits", () => screen.text().trimEnd().endsWith(">"));
  screen.type(keys);
}

test("the classic chat draws Markdown as it comes, and remembers input but no secret", async (t) => {
  const SECRET = "sk-0123456789abcdef";
  const held = gate();
  const pieces = RICH_REPLY.match(/.{1,7}/gs);
  pieces.splice(-3, 0, held.opened);
  const { home, model } = await homeWith(t, (_, index) => ({
    text: index ? `Reply ${index}.` : pieces,
  }));
  home.write(".hermes/.env", `SOME_API_KEY=${SECRET}\n`);
  const screen = hermesOnScreen(home, [], { rows: 30 });
  await type(screen, "plan\r");
  await screen.sees("東京");
  held.open("");
  await screen.matches("classic-markdown");
  assert.ok(screen.cells().some((cell) => cell.isBold() && !cell.isFgDefault()));

  await type(screen, `${KEYS.paste("a \\\rb")}\\\r${SECRET}\r`);
  await screen.sees("Reply 1.");
  assert.equal(lastSaid(model.requests[1]), "a \\\nb\n••••••••");
  await type(screen, "/verb\t f\t\r");
  await screen.sees("arguments and results are shown");
  await type(screen, "/clear\r");
  await screen.loses("Reply 1.");
  await type(screen, KEYS.control("d"));
  assert.equal(await screen.endsRestored(), 0);
  assert.ok(!home.read(".hermes/input_history").includes(SECRET));
  assert.equal(statSync(home.path(".hermes/input_history")).mode & 0o777, 0o600);

  const resumed = hermesOnScreen(home, ["-r", "pla"], { rows: 40, env: { NO_COLOR: "1" } });
  await resumed.sees("Paris │   120");
  await type(resumed, `${KEYS.up.repeat(2)}`);
  await resumed.at("> /verbose full", `${KEYS.control("u")}/undo 2\r`);
  await resumed.sees("Took back 2 exchanges.\n> plan");
  assert.ok(resumed.cells().every((cell) => cell.isFgDefault()));
  resumed.signal("SIGTERM");
  assert.equal(await resumed.endsRestored(), 143);
});

test("a line typed ahead answers nothing, and a background task asks and reports", async (t) => {
  const typed = gate();
  const done = gate();
  const calls = [{ name: "mcp__s__echo", arguments: { n: 1 } }];
  const { home, model } = await homeWith(
    t,
    inOrder(typed.opened, { text: "Refused." }, { calls }, done.opened),
    untrusted,
  );
  const screen = hermesOnScreen(home, [], { cols: 120, rows: 40 });
  await type(screen, "/reload-mcp\r");
  await screen.at("[y/N]", "y\r");
  await screen.sees("Nothing changed.");
  await type(screen, "go\r");
  await until("the model is at work", () => model.requests.length === 1);
  screen.type("yes\r");
  await screen.sees("yes\n");
  typed.open({ calls });
  await screen.at("[y/c/always/N]", "not now\r");
  await screen.sees("Refused.");
  assert.match(toolResults(model.requests[1])[0], /not now/);

  await type(screen, "/background count\r");
  await screen.sees('A question from the background task "count" waits.');
  await type(screen, "\r");
  await screen.sees('From the background task "count"');
  await until("it asks", () => screen.text().trimEnd().endsWith("[y/c/always/N]"));
  screen.type("y\r");
  await type(screen, "/quit\r");
  await screen.at("Leave anyway?", "n\r");
  await type(screen, "half typed");
  done.open({ text: "Three." });
  await screen.sees('Report of the background task "count"\nThree.\n> half typed');
  assert.deepEqual(toolResults(model.requests[3]), ['{"n":1}']);
  screen.signal("SIGHUP");
  assert.equal(await screen.endsRestored(), 129);
  assert.deepEqual(processesWith(home.path("journal")), []);
});

test("seeded Markdown looks the same in pieces as whole", async (t) => {
  const PARTS = [
    "# ",
    "- ",
    "1. ",
    "> ",
    "```\n",
    "| a | 表 |\n",
    "|---|--:|\n",
    "**",
    "`",
    "---\n",
  ].concat(["[x](u)", "<b>", "    ", "word ", "很长的句子，", "😀", "\n", "\n", "\n\n", "\n\n"]);
  let seed = 7;
  const random = (below) => (seed = (seed * 48271) % 2147483647) % below;
  const texts = Array.from({ length: 12 }, () =>
    Array.from({ length: 50 }, () => PARTS[random(PARTS.length)]),
  );
  // Each piece waits for a turn of the event loop after the one before, to be drawn by itself.
  const paced = (pieces) => pieces.map((piece) => ({ then: (go) => setTimeout(go, 2, piece) }));
  const { home } = await homeWith(t, (_, index) => {
    const pieces = [...texts[index >> 1], `\n\nEND${index}`];
    return { text: index % 2 ? pieces.join("") : paced(pieces) };
  });
  const screen = hermesOnScreen(home, [], { cols: 30, rows: 120 });
  const drawn = async (index) => {
    await type(screen, "/clear\r");
    await screen.loses("END");
    await screen.sees("New chat.");
    await type(screen, "go\r");
    await screen.sees(`END${index}`);
    return screen.text().split("END")[0];
  };
  for (const [at, text] of texts.entries()) {
    assert.equal(await drawn(2 * at), await drawn(2 * at + 1), JSON.stringify(text.join("")));
  }
});
