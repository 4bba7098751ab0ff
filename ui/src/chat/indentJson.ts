const TOKEN =
  /\s*("[^"\\]*(?:\\.[^"\\]*)*"|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?|true|false|null|[{}[\],:])/y;

/** Past this, the indentation would outgrow the text. */
const MAX_DEPTH = 64;

type Expecting = "value" | "key" | "colon" | "comma" | "end";

/**
 * Lays out a JSON object or array, or gives `null` for any other text. It only moves white space:
 * `JSON.parse` would round large numbers and drop repeated keys.
 */
export function indentJson(text: string): string | null {
  if (!/^\s*[{[]/.test(text)) return null;
  const closers: string[] = [];
  const newLine = (): string => `\n${"  ".repeat(closers.length)}`;
  let expecting: Expecting = "value";
  let justOpened = false;
  let out = "";

  TOKEN.lastIndex = 0;
  while (expecting !== "end") {
    const token = TOKEN.exec(text)?.[1];
    if (token === undefined) return null;
    const opens = token === "{" || token === "[";
    if (token === closers.at(-1) && (justOpened || expecting === "comma")) {
      closers.pop();
      out += justOpened ? token : newLine() + token;
      expecting = closers.length > 0 ? "comma" : "end";
    } else if (expecting === "comma" && token === ",") {
      out += `,${newLine()}`;
      expecting = closers.at(-1) === "}" ? "key" : "value";
    } else if (expecting === "colon" && token === ":") {
      out += ": ";
      expecting = "value";
    } else if (expecting === "key" && token.startsWith('"')) {
      out += justOpened ? newLine() + token : token;
      expecting = "colon";
    } else if (expecting === "value" && !"}],:".includes(token)) {
      out += justOpened ? newLine() + token : token;
      if (opens && closers.push(token === "{" ? "}" : "]") > MAX_DEPTH) return null;
      expecting = token === "{" ? "key" : opens ? "value" : "comma";
    } else {
      return null;
    }
    justOpened = opens;
  }
  return text.slice(TOKEN.lastIndex).trim() === "" ? out : null;
}
