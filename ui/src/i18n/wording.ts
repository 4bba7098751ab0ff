import type { Failure } from "../engine/failure";
import type { FieldRule } from "../engine/protocol";

export type Wording = [what: string, nextStep?: string];

/** Words for every problem. Backticks mark code; a `detail` is shown apart from them. */
export type ProblemWordings = {
  [Code in Failure["code"]]: (problem: Extract<Failure, { code: Code }>) => Wording;
};

export function translateProblem(wordings: ProblemWordings, problem: Failure): Wording {
  return (wordings[problem.code] as (problem: Failure) => Wording)(problem);
}

/** These numbers name something, so they get no thousands separators. */
const IDENTIFIERS = ["column", "id", "line", "pid", "port"];

/** Wordings from texts in which `{name}` stands for a problem's field. */
export function fromTemplates<Code extends string>(
  templates: Record<Code, readonly string[]>,
  listSeparator: string,
): Record<Code, (problem: Failure) => Wording> {
  const fill = (template: string, problem: Failure): string =>
    template.replace(/\{(\w+)\}/g, (_, field: string) => {
      const value = (problem as Record<string, unknown>)[field];
      if (typeof value === "number" && !IDENTIFIERS.includes(field)) return formatNumber(value);
      return Array.isArray(value) ? value.join(listSeparator) : String(value);
    });
  const word = (problem: Failure): Wording =>
    templates[problem.code as Code].map((template) => fill(template, problem)) as Wording;
  const entries = Object.keys(templates).map((code) => [code, word]);
  return Object.fromEntries(entries) as Record<Code, typeof word>;
}

export type RuleWordings = {
  [Name in FieldRule["rule"]]: (rule: Extract<FieldRule, { rule: Name }>) => string;
};

export function translateRule(wordings: RuleWordings, rule: FieldRule): string {
  return (wordings[rule.rule] as (rule: FieldRule) => string)(rule);
}

/** Formats a number with thousands separators, which are the same in all three languages. */
export const formatNumber = (value: number): string => value.toLocaleString("en");

/** The first few names, as code. */
export const listNames = (names: string[]): string =>
  [...names.slice(0, 5).map((name) => `\`${name}\``), ...(names.length > 5 ? ["…"] : [])].join(
    ", ",
  );

/** The command that signs in to a third party. */
export const authCommand = (provider: string, scopes: string[]): string =>
  ["hermes auth", provider, ...scopes.map((scope) => `--scope ${scope}`)].join(" ");

/** Looks up a name from the engine, which may be one that has no translation. */
export const findTranslation = <T>(wordings: Record<string, T>, name: string): T | undefined =>
  Object.hasOwn(wordings, name) ? wordings[name] : undefined;
