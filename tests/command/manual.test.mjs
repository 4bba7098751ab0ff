// Holds the manual to the product. `npm run docs` runs this file with UPDATE_DOCS=1, which rewrites
// the generated parts of docs/command.md from what the built `hermes` prints.
import assert from "node:assert/strict";
import { chmodSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";

import { hermes, homeWith, json, pipedChat, succeed } from "../support/command.mjs";
import { repository } from "../support/programs.mjs";
import { scratch } from "../support/scratch.mjs";

const read = (page) => readFileSync(join(repository, page), "utf8");
const pagesIn = (folder) =>
  readdirSync(join(repository, folder))
    .filter((name) => name.endsWith(".md"))
    .map((name) => join(folder, name));
const PAGES = [...pagesIn("."), ...pagesIn("docs")];
const FENCED = /^ *```(\w*)\n([^]*?)^ *```/gm;

/** The rows of a help text that are a term and its description. */
const rowsOf = (help) =>
  [...help.matchAll(/^ +(\S.*?)(?: {2,}|\n {10})(\S.*)$/gm)].map((match) => match.slice(1));

const flagsOf = (help) => rowsOf(help).filter(([term]) => term.startsWith("-"));

/** A list item for each command below `words`, with its usage and its own flags. */
async function commandItems(home, words, help) {
  const inherited = flagsOf(help).map(String);
  const items = [];
  for (const [name] of rowsOf(/^Commands:\n[^]*?\n\n/m.exec(help)?.[0] ?? "")) {
    if (name === "help") continue;
    const own = await succeed(home, ...words, name, "--help");
    const usage = /^Usage: (.*)$/m.exec(own)[1].replace(/ \[OPTIONS\]| \[COMMAND\]/g, "");
    const flags = flagsOf(own)
      .filter((flag) => !inherited.includes(String(flag)))
      .map(([term]) => /--[\w-]+/.exec(term)[0])
      .filter((flag) => !usage.includes(flag));
    const flagList = flags.length > 0 ? ` (\`${flags.join(" ")}\`)` : "";
    items.push(`- \`${usage}\`: ${own.split("\n")[0]}${flagList}`);
    items.push(...(await commandItems(home, [...words, name], own)));
  }
  return items;
}

test("the reference has today's commands, slash commands and toolsets", async (t) => {
  const { home } = await homeWith(t, () => ({ text: "Hello." }));
  const slashCommands = (await pipedChat(home, ["/help"])).matchAll(/^(\/.*?) {2,}(.*)$/gm);
  const toolNames = (tools) => tools.map(({ name }) => `\`${name}\``).join(", ");
  const help = await succeed(home, "--help");
  const item = ([term, meaning]) => `- \`${term}\`: ${meaning}`;
  const parts = {
    "hermes --help": flagsOf(help).map(item),
    "hermes COMMAND --help": await commandItems(home, [], help),
    "/help": [...slashCommands].map((match) => item(match.slice(1))),
    "hermes tools list": (await json(home, "tools", "list")).map(
      ({ name, description, enabled, tools }) =>
        `- **${name}**${enabled ? "" : " (off by default)"}: ${description}. ${toolNames(tools)}`,
    ),
  };

  const saved = read("docs/command.md");
  let page = saved;
  for (const [source, items] of Object.entries(parts)) {
    const part = new RegExp(`(?<=<!-- generated from ${source} -->\n)[^]*?(?=<!-- end -->)`);
    assert.ok(items.length > 10 && part.test(page), source);
    page = page.replace(part, () => `\n${items.join("\n")}\n\n`);
  }
  if (process.env.UPDATE_DOCS) writeFileSync(join(repository, "docs/command.md"), page);
  else assert.ok(page === saved, "docs/command.md is stale: run `npm run docs`");
});

/** The anchors that GitHub makes of a page's headings. */
const anchorsOf = (page) =>
  [
    ...read(page)
      .replace(FENCED, "")
      .matchAll(/^#+ (.*)$/gm),
  ].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N}_ -]/gu, "")
      .replaceAll(" ", "-"),
  );

const linksOf = (page) =>
  [
    ...read(page)
      .replace(FENCED, "")
      .matchAll(/\]\((?![a-z]+:)([^)#]*)#?([^)]*)\)/g),
  ].map(([, path, anchor]) => ({ file: path ? join(dirname(page), path) : page, anchor }));

test("every relative link and anchor resolves", () => {
  const links = PAGES.flatMap((page) => linksOf(page).map((link) => ({ page, ...link })));
  const resolves = ({ file, anchor }) =>
    existsSync(join(repository, file)) && (!anchor || anchorsOf(file).includes(anchor));
  assert.ok(links.length > 100);
  assert.deepEqual(
    links.filter((link) => !resolves(link)),
    [],
  );
});

test("the README's index has every page", () => {
  const indexed = linksOf("README.md").map(({ file }) => file);
  assert.deepEqual(
    pagesIn("docs").filter((page) => !indexed.includes(page)),
    [],
  );
});

test("every example of config.yaml is read without a warning", async (t) => {
  const home = scratch(t);
  home.write(".hermes/blocked.txt", "example.org\n");
  const examples = PAGES.flatMap((page) =>
    [...read(page).matchAll(FENCED)]
      .filter(([, language, text]) => language === "yaml" && !text.startsWith("manifest_version"))
      .map(([, , text]) => ({ page, text })),
  );
  assert.ok(examples.length > 10);
  for (const { page, text } of examples) {
    const variables = ["OPENROUTER_API_KEY", ...(text.match(/(?<=\$\{)[A-Z_]+(?=\})/g) ?? [])];
    const values = variables.map((name) => `${name}=a-made-up-value\n`).join("");
    chmodSync(home.write(".hermes/.env", values), 0o600);
    home.config(text);
    const { findings } = JSON.parse((await hermes(home, ["doctor", "--offline", "--json"])).stdout);
    const faults = [
      ...findings.filter(({ area, status }) => area === "config" && status !== "ok"),
      ...(await json(home, "mcp", "list")).flatMap(({ error, warnings }) => error ?? warnings),
    ];
    assert.deepEqual(faults, [], `${page}:\n${text}`);
  }
});
