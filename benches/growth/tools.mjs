// The built-in tools, on large files and large output. A name gives the larger input.
import { linesUpTo, log, words } from "../texts.mjs";
import { longChat } from "./chats.mjs";

const call = (name, args) => ({ name, arguments: args });
const source = (bytes, name = "value") =>
  linesUpTo(bytes, (n) => `    let ${name}${n} = compute("${words(n, 4)}");\n`);
const keys = (bytes) =>
  linesUpTo(bytes, (n) => `API_KEY_${n}=sk-${words(n, 12).replaceAll(" ", "X")}\n`);
const json = (bytes) => `[${linesUpTo(bytes, (n) => `{"id":${n},"token":"${words(n, 3)}"},`)}0]`;

/** One turn, after `files(scale)` are written afresh in the working folder. */
const using = (files, calls, expected) => (stage, scale) => () => {
  for (const [name, text] of Object.entries(files(scale))) stage.home.write(`work/${name}`, text);
  return stage.turn([calls(scale)].flat(), expected, ["--folder", stage.home.path("work")]);
};

const onFile = (text, bytes, calls, expected) =>
  using((scale) => ({ "big.txt": text(bytes * scale) }), calls, expected);
const manyFiles = (count) => (scale) =>
  Object.fromEntries(
    Array.from({ length: count * scale }, (_, n) => [`d${n % 30}/${n}.rs`, source(500)]),
  );
const cat = () => call("terminal", { command: "cat big.txt" });
const read = () => call("read_file", { path: "big.txt" });
const replace = (old_string, new_string, more) =>
  call("patch", { mode: "replace", path: "big.txt", old_string, new_string, ...more });

function envelope(scale) {
  const lines = source(50_000 * scale)
    .split("\n")
    .slice(0, -1);
  const hunks = lines.filter((_, n) => n % 20 === 0).map((it) => `@@\n-${it}\n+${it} // Seen\n`);
  const patch = `*** Begin Patch\n*** Update File: big.txt\n${hunks.join("")}*** End Patch`;
  return call("patch", { mode: "patch", patch });
}

export const TOOLS = {
  "A command that prints 10 MB": onFile(log, 1e6, cat, /INFO/),
  "A command that prints one line of 5 MB": onFile(json, 5e5, cat, /"id"/),
  "A command that prints 2 MB of keys": onFile(keys, 2e5, cat, /API_KEY_0=•/),
  "A command of 90 kB": using(
    () => ({ "big.txt": "" }),
    (scale) =>
      call("terminal", { command: linesUpTo(9000 * scale, (n) => `echo ${words(n, 8)}\n`) }),
    /w0|w\w+ /,
  ),
  "Reading one line of 5 MB": onFile(json, 5e5, read, /more characters/),
  "500 calls in one reply": onFile(source, 100, (scale) => Array(50 * scale).fill(read()), /./),
  "Searching 3,000 files": using(
    manyFiles(300),
    () => call("search_files", { pattern: "value[0-9]+ =" }),
    /value0/,
  ),
  "Finding among 3,000 files": using(
    manyFiles(300),
    () => call("search_files", { pattern: "*.rs", target: "files" }),
    /\.rs/,
  ),
  "Searching a file of 10 MB": onFile(
    log,
    1e6,
    () => call("search_files", { pattern: "took 1", context: 2 }),
    /took 1/,
  ),
  "Writing a file of 900 kB": (stage, scale) => () => {
    const path = stage.home.path(`work/${performance.now()}.txt`);
    return stage.turn([call("write_file", { path, content: source(9e4 * scale) })], /Created/);
  },
  "Patching one line of 2 MB": onFile(source, 2e5, () => replace("value7 ", "seven "), /Changed/),
  "Patching every line of 500 kB": onFile(
    source,
    5e4,
    () => replace("compute", "derive", { replace_all: true }),
    /Changed/,
  ),
  "A patch of 500 hunks": onFile(source, 5e4, envelope, /Changed/),
  "A patch of 500 lines that are indented otherwise": onFile(
    source,
    5e4,
    (scale) =>
      replace(source(2500 * scale).replaceAll("    ", "\t"), source(2500 * scale, "other")),
    /differs only in spacing/,
  ),
  "A patch of 500 lines that are not there": onFile(
    source,
    5e4,
    (scale) => replace(source(2500 * scale, "missing"), ""),
    /not/,
  ),
  "A command that changes 1,000 files": using(
    manyFiles(100),
    () => call("terminal", { command: "sed -i s/compute/derive/ */*.rs && echo changed" }),
    /changed/,
  ),
  "session_search in a chat of 10,000 messages": async (stage, scale) => {
    const id = await longChat(stage, scale);
    return () => stage.turn([call("session_search", { query: "w0" })], /./, ["-r", id]);
  },
};
