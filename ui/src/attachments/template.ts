import { parseTemplate } from "url-template";

import type { Field, FieldValue } from "../engine/protocol";

/** An expression of a URI template (RFC 6570): its operator, and its list of variables. */
const EXPRESSION = /\{([+#./;?&]?)([^{}]+)\}/g;

/** A form field for each variable. Those in a query are optional. */
export function templateFields(template: string): Field[] {
  const fields = new Map<string, Field>();
  for (const [, operator = "", list = ""] of template.matchAll(EXPRESSION)) {
    for (const name of list.replace(/\*|:\d+/g, "").split(",")) {
      fields.set(name, {
        name,
        title: name,
        description: "",
        required: fields.get(name)?.required || operator === "" || operator === "+",
        kind: { type: "text", min_length: null, max_length: null, format: null },
        default: null,
      });
    }
  }
  return [...fields.values()];
}

/** The text between expressions stays as the server wrote it, since the server matches on it. */
export function expandTemplate(template: string, values: Record<string, FieldValue>): string {
  return template.replace(EXPRESSION, (expression, operator: string, list: string) => {
    // Servers write `{path*}` or `{/path*}` for a value whose slashes are to be kept.
    const isPath = ["", "/"].includes(operator) && /^[^,]+\*$/.test(list);
    // It has no prototype, since a variable may be called `constructor`.
    const filled = Object.create(null) as Record<string, string | string[]>;
    for (const [name, value] of Object.entries(values)) {
      if (typeof value === "string" && value) filled[name] = isPath ? value.split("/") : value;
    }
    const expanded = parseTemplate(expression).expand(filled);
    // A comma in a value is encoded, so each one that is left separates two segments.
    return isPath ? expanded.replaceAll(",", "/") : expanded;
  });
}
