import type { ReactNode } from "react";

import { CopyButton } from "../components/CopyButton";

interface Props {
  label: string;
  text: string;
  copy?: string;
}

export function Copyable({ label, text, copy }: Props): ReactNode {
  return (
    <div className="code-block copyable" role="group" aria-label={label}>
      <div className="code-bar">
        {label}
        <CopyButton text={text} label={copy} />
      </div>
      <pre tabIndex={0}>{text}</pre>
    </div>
  );
}
