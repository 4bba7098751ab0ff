import type { Nodes } from "hast";
import { toJsxRuntime } from "hast-util-to-jsx-runtime";
import { type ComponentProps, type FC, memo, type ReactNode } from "react";
import { Fragment, jsx, jsxs } from "react/jsx-runtime";

import { ErrorBoundary } from "../components/ErrorBoundary";
import { useText } from "../i18n/text";
import { CodeBlock } from "./CodeBlock";
import { ImageLink, InlineCode, Link } from "./Link";
import { parseMarkdown } from "./parse";
import { Table } from "./Table";
import { Tex } from "./Tex";

function TaskMark({ checked }: ComponentProps<"input">): ReactNode {
  const name = useText().views.todoStates[checked ? "completed" : "pending"];
  return <input type="checkbox" aria-label={name} checked={checked} disabled />;
}

const components = {
  a: Link,
  code: InlineCode,
  img: ImageLink,
  input: TaskMark,
  table: Table,
  "x-code": CodeBlock,
  "x-math": Tex,
};

export const toElements = (tree: Nodes, more: Record<string, FC> = {}): ReactNode =>
  toJsxRuntime(tree, { Fragment, jsx, jsxs, components: { ...components, ...more } }) as ReactNode;

export const Blocks = memo(function Blocks({ source }: { source: string }): ReactNode {
  return toElements(parseMarkdown(source, useText().chat.footnotes));
});

export function Prose({ source, children }: { source: string; children: ReactNode }): ReactNode {
  return (
    <div className="markdown">
      <ErrorBoundary fallback={() => <p className="as-typed">{source}</p>}>
        {children}
      </ErrorBoundary>
    </div>
  );
}

export function Markdown({ source }: { source: string }): ReactNode {
  return (
    <Prose source={source}>
      <Blocks source={source} />
    </Prose>
  );
}
