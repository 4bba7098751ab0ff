import { ClipboardList, Hand, type LucideIcon, Zap } from "lucide-react";
import type { ReactNode } from "react";

import { MenuCheck, MenuCheckbox } from "../components/Menu";
import type { ChatMode } from "../engine/protocol";
import { useText } from "../i18n/text";
import { Picker } from "./ModelPicker";

const ICONS: Record<ChatMode, LucideIcon> = { plan: ClipboardList, ask: Hand, auto: Zap };
const MODES = ["plan", "ask", "auto"] as const;

interface Props {
  mode: ChatMode;
  onChange: (mode: ChatMode) => void;
}

export function ModePicker({ mode, onChange }: Props): ReactNode {
  const { label, names, hints } = useText().modes;
  return (
    <Picker name={`${label}: ${names[mode]}`} shown={names[mode]} icon={ICONS[mode]} mode={mode}>
      {MODES.map((each) => {
        const Icon = ICONS[each];
        return (
          <MenuCheckbox
            key={each}
            className="menu-item explained"
            role="menuitemradio"
            checked={each === mode}
            onSelect={() => onChange(each)}
          >
            <Icon />
            <span className="grow">
              {names[each]} <span className="hint">{hints[each]}</span>
            </span>
            {each === mode && <MenuCheck />}
          </MenuCheckbox>
        );
      })}
    </Picker>
  );
}
