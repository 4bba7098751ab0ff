// Gives a script `tools` and `console`, and returns the functions that engine.rs calls.
(names, send, print) => {
  const MAX_ERROR_CHARACTERS = 2000;
  const { parse, stringify } = JSON;
  const waiting = new Map();
  const unhandled = new Map();

  // JSON would refuse the first of these, and write the others as `{}`.
  const plain = (_, value) => {
    if (typeof value === "bigint" || value instanceof Error) return String(value);
    if (value instanceof Map) return Object.fromEntries(value);
    return value instanceof Set ? [...value] : value;
  };
  const textOf = (value) => {
    const isData = typeof value === "object" && !(value instanceof Error);
    return String(isData ? stringify(value, plain) : value).toWellFormed();
  };

  // An id above 2^53 stays text, since as a number it would silently become another id.
  const exact = (_, value, { source }) =>
    typeof value === "number" && !Number.isSafeInteger(value) && /^-?\d+$/.test(source)
      ? source
      : value;
  const valueOf = (text) => {
    if (!/^\s*[[{]/.test(text)) return text;
    try {
      return parse(text, /\d{16}/.test(text) ? exact : undefined);
    } catch {
      return text;
    }
  };
  // A model cannot always know whether a result has been parsed already.
  JSON.parse = (text, reviver) =>
    typeof text === "object" && text !== null ? text : parse(text, reviver);

  const tool = (name) => (input) =>
    new Promise((resolve, reject) => {
      // It is made here, so that its stack has the line of the call.
      const error = new Error();
      waiting.set(send(name, stringify(input ?? {}, plain)), { name, error, resolve, reject });
    });
  // An unknown name is sent too, so that its error can suggest the right one.
  const isName = (key) => typeof key === "string" && key !== "then" && key !== "toJSON";
  globalThis.tools = new Proxy(Object.fromEntries(names.map((name) => [name, tool(name)])), {
    get: (known, key) => known[key] ?? (isName(key) ? tool(key) : undefined),
  });

  const log = (...values) => print(values.map(textOf).join(" "));
  globalThis.console = { log, info: log, warn: log, error: log, debug: log };
  globalThis.print = log;

  Object.defineProperty(globalThis, "__noteRejection", {
    value: (promise, reason, isHandled) =>
      isHandled ? unhandled.delete(promise) : unhandled.set(promise, reason),
  });

  return {
    async run(body) {
      const value = await body();
      if (value !== undefined) log(value);
    },
    settle(number, isError, text) {
      const { name, error, resolve, reject } = waiting.get(number);
      waiting.delete(number);
      if (isError) reject(Object.assign(error, { message: `${name}: ${text}` }));
      else resolve(valueOf(text));
    },
    throwUnhandled() {
      for (const reason of unhandled.values()) throw reason;
    },
    describe(error) {
      const line = /\bscript:(\d+)/.exec(error?.stack ?? "")?.[1];
      const words = textOf(error).slice(0, MAX_ERROR_CHARACTERS).toWellFormed();
      return line ? `${words} (line ${line})` : words;
    },
  };
};
