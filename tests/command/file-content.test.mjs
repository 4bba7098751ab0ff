// Every part of a file can be read, found and patched.
import assert from "node:assert/strict";
import { readFileSync, symlinkSync } from "node:fs";
import { test } from "node:test";

import { patch, read, replace, search, write } from "../support/file-calls.mjs";
import { project } from "../support/built-in-tools.mjs";
import { PIXEL } from "../support/png.mjs";

const fixture = (name) => readFileSync(new URL(`../fixtures/${name}`, import.meta.url));
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index + 1));
/** 北京是中国的首都 in GBK. */
const BEIJING = Buffer.from("b1b1bea9cac7d6d0b9fab5c4cad7b6bc0a", "hex");

/** Each page has 40 lines of 80 characters. */
function pdf(pages) {
  const font = "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Courier>>>>>>";
  const objects = times(pages, (page) => {
    const lines = times(40, (line) => `(${`page ${page} line ${line} `.padEnd(80, "x")}) '`);
    const content = `BT /F 8 Tf 10 TL 20 700 Td ${lines.join(" ")} ET`;
    return [
      `<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents ${2 * page + 2} 0 R${font}>>`,
      `<</Length ${content.length}>>\nstream\n${content}\nendstream`,
    ];
  });
  const kids = times(pages, (page) => `${2 * page + 1} 0 R`).join(" ");
  const all = ["<</Type/Catalog/Pages 2 0 R>>", `<</Type/Pages/Kids[${kids}]/Count ${pages}>>`];
  const body = [...all, ...objects.flat()].map((it, index) => `${index + 1} 0 obj ${it} endobj\n`);
  return `%PDF-1.4\n${body.join("")}trailer <</Root 1 0 R>>\n%%EOF\n`;
}

test("every part of a long line can be read, and a hit shows its match", async (t) => {
  const { home, call } = await project(t);
  const json = (count) => JSON.stringify(times(count, (id) => ({ id, name: `é${id}` })));
  const small = json(330);
  const large = json(11_000);
  home.write("project/small.json", small);
  home.write("project/large.json", large);
  const [whole, hit] = await call(read("small.json"), search('"é9000"'));
  assert.equal(whole, `1|${small}`);
  const [, from, shown] = hit.match(/^large.json:1:\[from column (\d+)\] …(.*)… \[\d+ more/);
  assert.ok(shown.includes('"é9000"') && large.startsWith(shown, from - 1));

  let text = "";
  let column = 1;
  while (column) {
    const [page] = await call(read("large.json", { offset: 1, column }));
    const [, part, next] = page.match(/^1\|(.*?)(?:… \[\d+ more .* column (\d+)\.\])?$/);
    [text, column] = [text + part, Number(next)];
  }
  assert.ok(text === large);
});

test("all of a long PDF and of a workbook can be read and searched", async (t) => {
  const { home, call } = await project(t);
  home.write("project/long.pdf", pdf(50));
  home.write("project/orders.xlsx", fixture("orders.xlsx"));
  const told = await call(
    read("long.pdf", { limit: 1 }),
    read("long.pdf", { offset: 2099 }),
    read("orders.xlsx", { limit: 1 }),
    read("orders.xlsx", { offset: 5001 }),
    search("page 50 line 40|02134"),
  );
  assert.match(told[0], /of 2099. Go on with offset 2.\]\n\[It has 50 pages.\]$/);
  assert.match(told[1], /^2099\|page 50 line 40 x+$/);
  assert.match(told[2], /\[Sheets: Orders at offset 1, Shown at offset 5003.\]$/);
  assert.deepEqual(told[3].split("\n").slice(2), [
    "5003|[Sheet: Shown]",
    "5004|[Hidden columns: field 3]",
    "5005|02134,€100,15.5%",
    '5006|"1,234.50 €",$(5.00),(555) 123-4567',
    "5007|=SUM(B1:B2) [not calculated],2135,7",
    "5008|[hidden row] withdrawn,1,2",
  ]);
  assert.match(told[3], /^5001\|5000,/);
  assert.match(told[4], /^long.pdf:2099:page 50 line 40 x+\norders.xlsx:5005:02134,€100,15.5%$/);
});

test("a notebook reads as cells and pictures, and stays a notebook when it is edited", async (t) => {
  const { home, call } = await project(t, { config: "agent:\n  image_input_mode: text\n" });
  const outputs = [
    { output_type: "stream", name: "stdout", text: ["drawn\n"] },
    { output_type: "display_data", data: { "image/png": PIXEL, "text/plain": ["<Figure>"] } },
    { output_type: "error", ename: "E", evalue: "no", traceback: ["\x1b[0;31mE\x1b[0m: no"] },
  ];
  const cells = [
    { cell_type: "markdown", source: ["# Sales"] },
    { cell_type: "code", outputs, source: ['title("a")\n', "plot(x)"] },
  ];
  home.write("project/n.ipynb", JSON.stringify({ cells, nbformat: 4 }, null, 1));
  const told = await call(
    read("n.ipynb"),
    search('title\\("a'),
    write("n.ipynb", "# Sales\n"),
    replace("n.ipynb", 'title("a")\nplot(x)', 'title("b")\ngrid()\nplot(y)'),
  );
  assert.deepEqual(
    told[0]
      .replaceAll(/^\d+\|/gm, "")
      .split("\n")
      .slice(0, 12),
    [
      ...["[Cell 1: markdown]", "# Sales", "", "[Cell 2: code]", 'title("a")', "plot(x)"],
      ...["[Output]", "drawn", "[Output]", "[Picture 1]", "[Output]", "E: no"],
    ],
  );
  assert.match(told[0], /\nMEDIA:.*\.png$/);
  assert.equal(told[1], 'n.ipynb:5:title("a")');
  assert.match(told[2], /would no longer be a notebook/);
  const { source } = JSON.parse(home.read("project/n.ipynb")).cells[1];
  assert.deepEqual(source, ['title("b")\n', "grid()\n", "plot(y)"]);
});

test("a search finds what read_file reads, and names what it skips", async (t) => {
  const { home, call } = await project(t);
  home.write("project/gbk.log", Buffer.concat([BEIJING, BEIJING]));
  const rows = "1,Miller\r\n".repeat(50_000);
  home.write("project/late.csv", Buffer.from(`${rows}2,Müller\r\n`, "latin1"));
  home.write("project/mac.csv", "id,name\r1,Müller\r");
  home.write("project/nul.log", `started\n${"\0".repeat(9000)}Müller left\n`);
  home.write("project/report.pdf", fixture("report.pdf"));
  home.write("project/locked.pdf", fixture("password.pdf"));
  home.write("project/program", Buffer.from([127, 0, 1, 2, 3, 0, 4, 5]));
  symlinkSync(home.write("away/people", "Müller\n"), home.path("project/linked"));
  symlinkSync(home.path("away"), home.path("project/folder"));
  symlinkSync("nowhere", home.path("project/broken"));
  const told = await call(
    search("Müller( left)?$|Zürich|^北京"),
    read("late.csv", { offset: 50_001 }),
    ["terminal", { command: "cat gbk.log mac.csv" }],
  );
  assert.deepEqual(told[0].split("\n"), [
    "gbk.log:1:北京是中国的首都",
    "gbk.log:2:北京是中国的首都",
    "late.csv:50001:2,Müller",
    "linked:1:Müller",
    "mac.csv:2:1,Müller",
    "nul.log:2:Müller left",
    "report.pdf:10:The café in Zürich opens in March.",
    "[Skipped program (it holds no text).]",
    "[Skipped broken (it is a broken link, a pipe or a device).]",
    "[Skipped folder (it is a link to a folder; give it as `path`).]",
    "[Skipped locked.pdf (it is protected by a password; attach a copy without one).]",
  ]);
  assert.equal(told[1], "50001|2,Müller");
  assert.equal(told[2], `${"北京是中国的首都\n".repeat(2)}id,name\n1,Müller\n[exit code 0]`);
});

test("a file that is too large to read can still be searched", async (t) => {
  const { home, call } = await project(t);
  home.write("project/huge.log", `${`${"x".repeat(1023)}\n`.repeat(33 * 1024)}needle\n`);
  home.write("project/large.log", `${"é\n".repeat(1 << 20)}needle\n`);
  const told = await call(read("huge.log"), search("needle"));
  assert.match(told[0], /over 32 MiB; use search_files/);
  assert.equal(told[1], `huge.log:${33 * 1024 + 1}:needle\nlarge.log:${(1 << 20) + 1}:needle`);
});

test("look-alike characters are applied or shown, and an anchor takes the first fit", async (t) => {
  const { home, call } = await project(t);
  home.write("project/letter", "Dear Ann,\nIt’s “done” – nearly.\nBye\n");
  home.write("project/Bo’s/Shot 9.41\u202fAM.txt", "x\n");
  const code = (low, high) => `def low():\n    return ${low}\n\ndef lower():\n    return ${high}\n`;
  home.write("project/a.py", code(1, 1));
  home.write("project/b.py", `class A:\n${code(1, 1)}class B:\n${code(1, 1)}`);
  const hunk = ["@@ def low():", "-    return 1", "+    return 2"];
  const told = await call(
    replace("letter", 'It\'s "done"', "It is"),
    read("Bo's/Shot 9.41 AM.txt"),
    search("*41 AM*", { target: "files" }),
    patch("*** Update File: b.py", ...hunk),
    patch("*** Update File: letter", "@@", ' It\'s "done" - nearly.', "-Bye", "+Yours"),
    patch("*** Update File: a.py", ...hunk, "*** Update File: b.py", "@@ class B:", ...hunk),
  );
  assert.match(told[0], /look-alike .* line 2. Copy that exactly:\nIt’s “done”\n/);
  const near = JSON.parse(told[1].match(/This one looks like it: (".*\\u202f.*")$/)[1]);
  assert.equal(readFileSync(near, "utf8"), "x\n");
  assert.equal(told[2], "Bo’s/Shot 9.41\u202fAM.txt");
  assert.match(told[3], /fits 2 places/);
  assert.equal(home.read("project/letter"), "Dear Ann,\nIt’s “done” – nearly.\nYours\n");
  assert.equal(home.read("project/a.py"), code(2, 1));
  assert.equal(home.read("project/b.py"), `class A:\n${code(1, 1)}class B:\n${code(2, 1)}`);
});

test("accents that are saved as two characters are found and patched", async (t) => {
  const { home, call } = await project(t);
  home.write("project/a", "Zürich\nGenève\n".normalize("NFD"));
  home.write("project/b", "Basel\0\n");
  const told = await call(
    search("Zürich|(?i)GENÈVE", { output_mode: "count" }),
    replace("a", "Zürich", "Bern"),
    patch("*** Update File: a", "-Genève", "+Sion"),
    replace("b", "Basel", "Bern"),
  );
  assert.equal(told[0], "a:2");
  assert.equal(home.read("project/a"), "Bern\nSion\n");
  assert.match(told[3], /holds NUL bytes/);
});

const inUtf32 = (text) => Buffer.from(Uint32Array.from(text, (it) => it.codePointAt(0)).buffer);

test("damaged UTF-8, UTF-32 and unmarked UTF-16 are read and found, in a long file too", async (t) => {
  const { home, call } = await project(t);
  const forms = {
    damaged: (text) => Buffer.concat([Buffer.from(text), Buffer.from([0xe9, 10])]),
    le16: (text) => Buffer.from(text, "utf16le"),
    be16: (text) => Buffer.from(text, "utf16le").swap16(),
    le32: (text) => inUtf32(`\ufeff${text}`),
    be32: (text) => inUtf32(`\ufeff${text}`).swap32(),
  };
  for (const [name, save] of Object.entries(forms)) {
    home.write(`project/${name}.txt`, save("Zoë,東京🙂\nnext\n"));
    home.write(`project/${name}.log`, save(`Zoë,東京🙂\n${"a plain line\n".repeat(200_000)}`));
  }
  const names = Object.keys(forms).flatMap((name) => [`${name}.txt`, `${name}.log`]);
  const [found, ...pages] = await call(
    search("東京"),
    ...names.map((it) => read(it, { limit: 1 })),
  );
  assert.deepEqual(
    names.filter((_, at) => !pages[at].includes("1|Zoë,東京🙂")),
    [],
  );
  assert.deepEqual(
    names.filter((name) => !found.includes(`${name}:1:Zoë,東京🙂`)),
    [],
  );

  const [damaged] = await call(
    ...["damaged.txt", "le16.txt"].map((it) => replace(it, "next", "次")),
  );
  assert.match(damaged, /bytes that are not UTF-8/);
  assert.deepEqual(readFileSync(home.path("project/le16.txt")), forms.le16("Zoë,東京🙂\n次\n"));
});
