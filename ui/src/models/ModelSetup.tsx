import { type ReactNode, useState } from "react";

import { ModelStep } from "./ModelStep";
import { type Source, SourceStep } from "./SourceStep";

interface Props {
  /** A saved provider to add a model to. Without it, set-up begins by choosing one. */
  source?: Source;
  /** The label of the last button. */
  finish: string;
  onSaved?: () => void;
}

export function ModelSetup({ source: given, finish, onSaved }: Props): ReactNode {
  const [chosen, setChosen] = useState<Source | null>(null);
  const source = given ?? chosen;
  return (
    <>
      {!given && (
        // It stays mounted, so that what was typed is still there after Back.
        <div hidden={chosen !== null}>
          <SourceStep onChoose={setChosen} />
        </div>
      )}
      {source && (
        <ModelStep
          source={source}
          finish={finish}
          onBack={given ? undefined : () => setChosen(null)}
          onSaved={onSaved}
        />
      )}
    </>
  );
}
