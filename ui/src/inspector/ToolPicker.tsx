import { Command } from "cmdk";
import { Check, ChevronDown } from "lucide-react";
import { Popover } from "radix-ui";
import { type ReactNode, useState } from "react";

import { announceActiveOption } from "../components/activeOption";
import { VERBATIM } from "../components/Field";
import { filterByText } from "../components/search";
import type { ToolView } from "../engine/protocol";
import { useText } from "../i18n/text";
import { ToolBadges } from "../mcp/ServerTools";

/** Some servers have thousands of tools; the filter reaches the rest. */
const MAX_LISTED = 200;

interface Props {
  tools: ToolView[];
  current: ToolView;
  onChoose: (name: string) => void;
}

export function ToolPicker({ tools, current, onChoose }: Props): ReactNode {
  const t = useText();
  const [open, setOpen] = useState(false);
  const [filter, setFilter] = useState("");
  const found = filterByText(tools, filter, ({ name }) => name);
  const show = (next: boolean): void => {
    setOpen(next);
    setFilter("");
  };
  return (
    <Popover.Root open={open} onOpenChange={show}>
      <Popover.Trigger className="input select tool-picker">
        <span className="row grow">
          <span className="faint fixed">{t.inspector.tool}</span>{" "}
          <span className="mono strong truncate">{current.name}</span>
          <ToolBadges tool={current} />
        </span>
        <ChevronDown />
      </Popover.Trigger>
      <Popover.Portal>
        <Popover.Content
          className="menu tool-menu"
          aria-label={t.mcp.tools}
          align="start"
          sideOffset={4}
          collisionPadding={8}
        >
          <Command
            ref={announceActiveOption}
            label={t.mcp.filter}
            shouldFilter={false}
            defaultValue={current.name}
          >
            <Command.Input
              {...VERBATIM}
              className="input"
              placeholder={t.mcp.filter}
              value={filter}
              onValueChange={setFilter}
            />
            <Command.Empty className="menu-label">{t.mcp.noMatch}</Command.Empty>
            <Command.List label={t.mcp.tools}>
              {found.slice(0, MAX_LISTED).map(({ name }) => (
                <Command.Item
                  key={name}
                  className="menu-item"
                  value={name}
                  onSelect={() => {
                    onChoose(name);
                    show(false);
                  }}
                >
                  <span className="mono truncate">{name}</span>
                  {name === current.name && (
                    <span className="menu-check">
                      <Check />
                    </span>
                  )}
                </Command.Item>
              ))}
            </Command.List>
          </Command>
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}
