import { Shuffle } from "lucide-react";
import type { ReactNode } from "react";

import { Dropdown } from "../components/Menu";
import type { ModelChoice } from "../engine/protocol";
import { useText } from "../i18n/text";
import { ModelChoices } from "./ModelPicker";

interface Props {
  /** The model that gave this answer. */
  used: ModelChoice | null;
  onChoose: (model: ModelChoice) => void;
}

export function RetryMenu({ used, onChoose }: Props): ReactNode {
  const label = useText().messages.retryWith;
  return (
    <Dropdown button={{ icon: Shuffle, "aria-label": label, "data-tooltip": label }}>
      <ModelChoices inUse={used} onChoose={onChoose} />
    </Dropdown>
  );
}
