import type { Expected, LocalModelHost } from "../../engine/protocol";
import { formatNumber, type ProblemWordings, translateRule } from "../wording";
import { automationProblems } from "./automationProblems";
import { budgetProblems } from "./budgetProblems";
import { chatAppProblems } from "./chatAppProblems";
import { chatProblems } from "./chatProblems";
import { rules } from "./rules";
import { safetyProblems } from "./safetyProblems";
import { setupProblems } from "./setupProblems";
import { toolProblems } from "./toolProblems";
import { trustProblems } from "./trustProblems";

const EXPECTED: Record<Expected, string> = {
  text: "text",
  boolean: "true or false",
  seconds: "a number of seconds above zero",
  whole_number: "a whole number",
  list: "a list of text values",
  map: "a map of names to values",
  url: "an address that starts with http:// or https://",
  name: "1 to 64 letters, digits, dots, dashes or underscores",
  profile_name: "1 to 64 lower-case letters, digits, dashes or underscores",
  variable_name: "a variable name, with no `=` in it",
  header: "a valid HTTP header, on one line",
  choice: "one of the values that docs/configuration.md lists",
  line: "one line of at most 16 KiB",
  amount: "a number from 0 to 1,000,000,000,000, with at most 9 decimals",
  price: "a number from 0 up, or a range with the lower number first",
  percent: "a number from 0 to 100",
  share: "a number above 0 and below 1",
  unit: "1 to 32 characters on one line",
};

const RAISE_CONTEXT: Record<LocalModelHost | "other", string> = {
  ollama: "Ollama cuts longer prompts silently. Restart it with `OLLAMA_CONTEXT_LENGTH=32768`.",
  llama_cpp: "Restart llama-server with `--ctx-size 32768`.",
  lm_studio: "Load the model again in LM Studio with a larger context length.",
  other: "Keep chats short, or choose another model.",
};

const TRY_AGAIN = "Try again, or choose another model.";

export const problems: ProblemWordings = {
  ...setupProblems,
  ...automationProblems,
  ...budgetProblems,
  ...toolProblems,
  ...trustProblems,
  ...chatProblems,
  ...safetyProblems,
  ...chatAppProblems,
  file_unreadable: ({ path }) => [
    `${path} could not be read`,
    "Check the file and its permissions.",
  ],
  file_unwritable: ({ path }) => [
    `${path} could not be written`,
    "Check the folder’s permissions and the free space.",
  ],
  disk_full: ({ path }) => [
    `The disk is full, so ${path} could not be written`,
    "Free some space, and try again. What was saved is intact.",
  ],
  disk_read_only: ({ path }) => [
    `The disk is read-only, so ${path} could not be written`,
    "Make it writable, or set `HERMES_HOME` to a copy of the home folder on another disk.",
  ],
  file_too_large: ({ path, limit_kib }) => [
    `${path} is larger than the limit of ${formatNumber(limit_kib)} KiB`,
    "Make the file smaller.",
  ],
  file_syntax: ({ path, line, column }) => [
    `${path} has an error at line ${line}, column ${column}`,
    "Mend that line. Until then, Hermes keeps the last good settings and does not write to the file.",
  ],
  edit_unsafe: ({ key }) => [
    `\`${key}\` could not be changed without disturbing the rest of config.yaml`,
    "Make this change in an editor.",
  ],
  invalid_value: ({ key, expected }) => [`\`${key}\` must be ${EXPECTED[expected]}`],
  misspelled_key: ({ key, suggestion }) => [
    `\`${key}\` is not a known key`,
    `Did you mean \`${suggestion}\`?`,
  ],
  ignored_key: ({ key }) => [`\`${key}\` is not supported, so it has no effect`],
  key_unset: ({ key }) => [`\`${key}\` is not set`],
  variable_unset: ({ name }) => [
    `The variable \`${name}\` is not set`,
    "Its value is kept in .env, and never shown again.",
  ],
  profile_unknown: ({ name }) => [
    `There is no profile named “${name}”`,
    `Run \`hermes -p ${name} setup\` to create it.`,
  ],
  folder_missing: ({ path }) => [
    `The folder ${path} does not exist`,
    "Create it, or choose another.",
  ],
  entry_incomplete: () => ["The entry needs a `command` or a `url`"],
  entry_unreadable: () => [
    "The text is not a server entry",
    "Give JSON or YAML with a `command` or a `url`.",
  ],
  server_exists: ({ name }) => [
    `A server named “${name}” exists already`,
    "Choose another name, or remove that server first.",
  ],
  server_unknown: ({ name }) => [
    `There is no server named “${name}”`,
    "It may have been renamed or removed.",
  ],
  tool_unknown: ({ server, tool }) => [`The server “${server}” has no tool named \`${tool}\``],
  program_missing: ({ program, comes_with }) => [
    `The program \`${program}\` was not found`,
    comes_with
      ? `It comes with ${comes_with.product}.`
      : "Install it, or give its full path as the command.",
  ],
  program_failed: ({ program }) => [
    `The program \`${program}\` could not be started`,
    "Check that the file is a program that you may run.",
  ],
  server_exited: ({ exit_code }) => [
    exit_code === null ? "The server exited" : `The server exited with code ${exit_code}`,
    "Check its command, arguments and environment variables.",
  ],
  server_slow: ({ seconds }) => [
    `The server has not answered in ${seconds} s`,
    "Wait for it, or raise its connect timeout.",
  ],
  server_installing: ({ seconds, program }) => [
    `The server has not answered in ${seconds} s`,
    `\`${program}\` may still be installing it.`,
  ],
  server_not_ready: ({ name }) => [
    `The server “${name}” is still starting`,
    "Its tools join at the next turn.",
  ],
  unreachable: ({ url }) => [
    `${url} could not be reached`,
    "Check the address, and that the server is running.",
  ],
  server_unauthorized: () => ["The server refused the credentials", "Check its key or token."],
  server_protocol: () => [
    "The server did not follow the protocol",
    "Check that the entry names an MCP server.",
  ],
  tool_skipped: ({ tool }) => [`The tool \`${tool}\` was left out`],
  masked_value: ({ key }) => [
    `\`${key}\` holds the mark of a hidden secret, not the secret itself`,
    "Type the real value.",
  ],
  not_mcp_endpoint: ({ url }) => [
    `${url} is not an MCP endpoint`,
    "Check the address; it often ends in /mcp.",
  ],
  server_message_too_large: ({ limit_mib }) => [
    `A message from the server is over the limit of ${limit_mib} MiB`,
    "Ask it for less at a time.",
  ],
  server_not_connected: ({ name }) => [
    `The server “${name}” is not connected`,
    "Switch it on or restart it under Skills & Tools.",
  ],
  prompt_unknown: ({ command }) => [
    `No connected server has the prompt \`${command}\``,
    "Type / to see those there are.",
  ],
  server_closed: () => ["The server closed the connection"],
  server_refused: () => ["The server answered with an error"],
  tls_unchecked: () => [
    "Its certificate is not checked, so anyone on the network can pose as this server",
    "Set `ssl_verify` to the path of its CA certificate instead of `false`.",
  ],
  certificate_invalid: ({ path }) => [
    `The certificate in ${path} cannot be used`,
    "Give a PEM file.",
  ],
  field_invalid: ({ field, rule }) => [
    `\`${field}\` has a wrong value`,
    translateRule(rules, rule),
  ],
  sign_in_needed: ({ name }) => [`The server “${name}” needs you to sign in`],
  o_auth_unavailable: () => [
    "The server does not say how to sign in",
    "If it takes a key, put that in its headers.",
  ],
  client_id_needed: () => [
    "This service wants an app that you have registered with it",
    "Create one in its developer settings, and enter its details here.",
  ],
  redirect_port_taken: ({ port }) => [
    `Port ${port}, which the sign-in returns to, is in use`,
    "Close the program that uses it, or change `oauth.redirect_port`.",
  ],
  sign_in_refused: () => ["The sign-in was refused", "Try again, and allow access."],
  sign_in_unsafe: () => [
    "The sign-in was stopped, because it cannot be trusted",
    "Check the server’s address, or tell its vendor.",
  ],
  sign_in_timed_out: ({ seconds }) => [
    `The sign-in was not finished in ${seconds} s`,
    "Try again for a new link.",
  ],
  redirect_mismatch: () => [
    "That is not the address that this sign-in returned to",
    "Paste the whole address from the browser’s address bar.",
  ],
  keychain_locked: () => [
    "The keychain is locked, or refused access",
    "Unlock it and try again. No token was erased.",
  ],
  attachment_unread: ({ name }) => [`${name} could not be read, so the model gets only its path`],
  attachment_scanned: ({ name, pages }) => [
    `${name} looks scanned: ${pages} of its pages ${pages === 1 ? "has" : "have"} no text`,
  ],
  attachment_cut: ({ name, characters }) => [
    `${name} is long, so the model gets its first ${formatNumber(characters)} characters`,
  ],
  too_many_attachments: ({ limit }) => [
    `A message takes ${limit} attachments at most`,
    "Send the rest with another.",
  ],
  model_sees_no_images: ({ model }) => [
    `The model \`${model}\` is not shown pictures, so it gets only their paths`,
    "Choose a model that can see.",
  ],
  media_missing: () => ["The file is no longer in the cache"],
  no_model: () => ["No model is set up", "Add one in Settings."],
  provider_unknown: ({ provider }) => [
    `The provider “${provider}” is not set up or not supported`,
    "Set it up, or choose another model.",
  ],
  api_key_missing: ({ provider, variable }) => [
    `The provider “${provider}” needs a key`,
    `Add it in Settings, or as \`${variable}\` in .env.`,
  ],
  api_key_refused: () => ["The provider refused the key", "Check the key, and enter it again."],
  model_unknown: ({ model }) => [
    `The provider does not serve the model \`${model}\``,
    "Check the id, or choose another model.",
  ],
  rate_limited: () => [
    "The provider is limiting requests",
    "Wait a little, or choose another model.",
  ],
  out_of_credit: () => [
    "The account has no credit left",
    "Add credit at the provider, or choose another model.",
  ],
  message_exceeds_window: ({ window }) => [
    `This message alone is longer than the model's window of ${formatNumber(window)} tokens`,
    "Edit it down, or choose a model with a larger window.",
  ],
  context_exceeded: () => [
    "The chat is too long for this model",
    "Run `/compress`, start a new chat, or switch off some tools.",
  ],
  model_failed: ({ status }) => [
    `The provider reported an error${status === null ? "" : ` (HTTP ${status})`}`,
    TRY_AGAIN,
  ],
  stream_cut: () => ["The reply was cut off", TRY_AGAIN],
  model_silent: ({ seconds }) => [`The model sent nothing for ${seconds} s`, TRY_AGAIN],
  reply_empty: () => ["The model sent an empty reply", TRY_AGAIN],
  model_takes_no_tools: ({ model }) => [
    `The model \`${model}\` takes no tools`,
    "It can chat, but not use your servers.",
  ],
  context_small: ({ tokens, host }) => [
    `The model is served with a context of only ${formatNumber(tokens)} tokens`,
    RAISE_CONTEXT[host ?? "other"],
  ],
  chat_unknown: ({ id }) => [`There is no chat with the id \`${id}\``, "It may have been deleted."],
  no_earlier_chat: () => ["There is no earlier chat to continue"],
  chat_busy: () => [
    "This chat has a turn running",
    "Wait for it to end; it may be in another window or a terminal.",
  ],
  message_empty: () => ["The message is empty"],
  message_too_large: ({ limit_kib }) => [
    `The message is larger than the limit of ${formatNumber(limit_kib)} KiB`,
    "Send it in parts.",
  ],
  iteration_limit: ({ limit }) => [
    `The turn reached its limit of ${limit} requests to the model`,
    "Let it continue, or raise the limit in Settings.",
  ],
  database_newer: ({ path }) => [
    `${path} was written by a newer Hermes`,
    "Update Hermes. The file was not changed.",
  ],
  database_damaged: ({ path }) => [
    `The chat database ${path} is damaged`,
    "Hermes no longer writes to it. Quit Hermes, and move the file aside with any `-wal` and `-shm` file beside it. Then put a backup in its place, or start with no chats.",
  ],
  database_failed: ({ path }) => [
    `The chat database ${path} failed`,
    "Check the free space and permissions. If the file is damaged, move it aside.",
  ],
  open_failed: ({ target }) => [`${target} could not be opened`],
  unexpected: () => ["Something went wrong inside Hermes", "If it happens again, restart Hermes."],
};
