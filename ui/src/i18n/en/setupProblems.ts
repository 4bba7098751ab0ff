import { authCommand, formatNumber, type ProblemWordings } from "../wording";

const MOVE_ASIDE = "Nothing was overwritten. To replace it, move the one here aside first.";

export const setupProblems = {
  provider_sign_in_needed: ({ provider, scopes }) => [
    `This needs a sign-in to ${provider}`,
    `Run \`${authCommand(provider, scopes)}\` in a terminal first.`,
  ],
  auth_provider_unknown: ({ provider, known }) => [
    `There is no sign-in provider named “${provider}”`,
    `Choose one of: ${known.join(", ")}.`,
  ],
  catalog_unknown: ({ name, suggestion }) => [
    `The catalog has no entry named “${name}”`,
    suggestion ? `Did you mean “${suggestion}”?` : "Search the catalog under Skills & Tools.",
  ],
  manifest_newer: ({ name }) => [`'${name}' requires a newer Hermes`, "Run `hermes update`."],
  manifest_invalid: ({ name }) => [`The catalog entry “${name}” cannot be used`],
  link_unreadable: () => [
    "The install link cannot be used",
    "Copy the whole link again, or add the server by hand.",
  ],
  install_failed: ({ command, exit_code }) => [
    `\`${command}\` failed${exit_code === null ? "" : ` with code ${exit_code}`}`,
    "Mend the cause and try again. Nothing was kept.",
  ],
  value_needed: ({ name }) => [`\`${name}\` needs a value`],
  address_ending: ({ name, ending, suggestion }) => [
    `\`${name}\` must be an address that ends in \`${ending}\`, and this one is another page`,
    `It is probably \`${suggestion}\``,
  ],
  secret_use_not_allowed: () => [
    "The link would hand over saved secrets, and you have not allowed that",
  ],
  tools_unlisted: () => [
    "The server connected, but gave no list of tools",
    "Try again later. No new sign-in is needed.",
  ],
  setup_gone: () => ["The setup card is closed, or has moved on"],
  import_nothing_found: ({ program, looked_in }) => [
    `Nothing was found to import from ${program}`,
    `Looked in ${looked_in.join(", ")}`,
  ],
  file_exists: ({ path }) => [`${path} exists already, with other content`, MOVE_ASIDE],
  key_not_imported: ({ key }) => [`\`${key}\` has no counterpart in Hermes, so it stays behind`],
  imported_switched_off: () => [
    "It comes switched off, since it is off, restricted or not approved where it comes from",
    "Look it over, then switch it on.",
  ],
  skill_invalid: ({ path }) => [
    `The skill in ${path} cannot be used`,
    "SKILL.md starts with `name:` and `description:` between two `---` lines.",
  ],
  skill_exists: ({ name }) => [`A skill named “${name}” exists already`, MOVE_ASIDE],
  skill_unknown: ({ name }) => [
    `There is no skill named “${name}”`,
    "It may have been renamed or removed.",
  ],
  instructions_cut: ({ path, characters }) => [
    `${path} is long, so the model gets its first ${formatNumber(characters)} characters`,
    "Shorten it, or move parts of it into skills.",
  ],
} satisfies Partial<ProblemWordings>;
