import type { Need, ToolsetView } from "../engine/protocol";
import type { Text } from "../i18n/text";

/** Each thing that is missing, with the tools that wait for it. */
export function needsOf({ tools }: ToolsetView): { need: Need; names: string[] }[] {
  const groups = new Map<string, { need: Need; names: string[] }>();
  for (const { name, need } of tools) {
    const key = JSON.stringify(need);
    if (need) groups.set(key, { need, names: [...(groups.get(key)?.names ?? []), name] });
  }
  return [...groups.values()];
}

/** Describes what is missing, with names between backticks. */
export function describeNeed(t: Text, need: Need): string {
  const anyOf = (names: string[]): string =>
    new Intl.ListFormat(t.locale, { type: "disjunction" }).format(names.map((it) => `\`${it}\``));
  switch (need.kind) {
    case "one_of":
      if (need.programs.length === 0) return t.needs.key(anyOf(need.variables));
      if (need.variables.length === 0) return t.needs.program(anyOf(need.programs));
      return t.needs.either(anyOf(need.variables), anyOf(need.programs));
    case "setting":
      // This need is common, so it is translated. Others use the engine's English detail.
      if (need.key.endsWith(".events")) return t.needs.events;
      return t.needs.setting(need.key, need.detail);
    case "service":
      return t.needs.service(need.name, need.detail);
    case "skill":
      return t.needs.skill;
  }
}
