// Calls of the file tools and the terminal, as `project` in built-in-tools.mjs takes them.

export const run = (command, more) => ["terminal", { command, ...more }];
export const read = (path, more) => ["read_file", { path, ...more }];
export const write = (path, content) => ["write_file", { path, content }];
export const search = (pattern, more) => ["search_files", { pattern, ...more }];
export const replace = (path, from, to, more) => [
  "patch",
  { mode: "replace", path, old_string: from, new_string: to, ...more },
];
export const patch = (...lines) => [
  "patch",
  { mode: "patch", patch: ["*** Begin Patch", ...lines, "*** End Patch"].join("\n") },
];
