import type { Field, FieldValue } from "../engine/protocol";

/** What was entered, by field name. A map, since a server may name a field `__proto__`. */
export type FormValues = ReadonlyMap<string, FieldValue>;

export const EMPTY_FORM: FormValues = new Map();

/** A switch starts in the off position, so a required one defaults to false. */
export function valueOf(field: Field, entered: FormValues): FieldValue | null {
  const off = field.required && field.kind.type === "flag" ? false : null;
  return entered.get(field.name) ?? field.default ?? off;
}

export function valuesOf(fields: Field[], entered: FormValues): Record<string, FieldValue> {
  return Object.fromEntries(
    fields.flatMap((field) => {
      const value = valueOf(field, entered);
      return value === null ? [] : [[field.name, value]];
    }),
  );
}
