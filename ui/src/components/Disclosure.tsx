import { ChevronRight } from "lucide-react";
import { Collapsible } from "radix-ui";
import type { ComponentProps, ReactNode } from "react";

type Props = ComponentProps<typeof Collapsible.Root> & { label: string };

export function Disclosure({ label, children, ...root }: Props): ReactNode {
  return (
    <Collapsible.Root className="disclosure" {...root}>
      <Collapsible.Trigger>
        <ChevronRight className="chevron" />
        {label}
      </Collapsible.Trigger>
      <Collapsible.Content>{children}</Collapsible.Content>
    </Collapsible.Root>
  );
}
