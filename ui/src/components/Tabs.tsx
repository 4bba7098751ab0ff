import { Tabs as Primitive } from "radix-ui";
import { type ReactNode, useState } from "react";

export interface Tab<Id> {
  id: Id;
  label: string;
  /** Follows the label. */
  mark?: ReactNode;
  content: ReactNode;
  /** It stays mounted once shown, so what was typed in it is kept. */
  keepMounted?: boolean;
}

interface Props<Id extends string> {
  label: string;
  tabs: Tab<Id>[];
  current: Id;
  onChange: (id: Id) => void;
}

export function Tabs<Id extends string>({ label, tabs, current, onChange }: Props<Id>): ReactNode {
  const [shown, setShown] = useState<Id[]>([]);
  if (!shown.includes(current)) setShown([...shown, current]);
  return (
    <Primitive.Root value={current} onValueChange={(id) => onChange(id as Id)}>
      {/* After a click, Tab can focus the list itself, and Radix would hide its focus ring. */}
      <Primitive.List className="tabs" aria-label={label} style={{ outline: undefined }}>
        {tabs.map((tab) => (
          <Primitive.Trigger key={tab.id} value={tab.id}>
            {tab.label} {tab.mark}
          </Primitive.Trigger>
        ))}
      </Primitive.List>
      {tabs.map((tab) => (
        <Primitive.Content
          key={tab.id}
          value={tab.id}
          tabIndex={-1}
          className="tab-panel"
          forceMount={(tab.keepMounted && shown.includes(tab.id)) || undefined}
        >
          {tab.content}
        </Primitive.Content>
      ))}
    </Primitive.Root>
  );
}
