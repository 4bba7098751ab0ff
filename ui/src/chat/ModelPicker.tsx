import { ChevronDown, Gauge, type LucideIcon, Settings } from "lucide-react";
import { type ReactNode, useState } from "react";

import { Button } from "../components/Button";
import { lazyModule } from "../components/lazyModule";
import { Dropdown, MenuChoice, MenuItem, MenuSeparator } from "../components/Menu";
import { Popover } from "../components/Popover";
import type { ChatMode, ChatOptions, ModelChoice } from "../engine/protocol";
import { useText } from "../i18n/text";
import { effortOptions, modelsOf, sameModel } from "../models/choices";
import { useSettings } from "../settings/context";
import { useIsDrawn } from "../shell/firstDraw";
import { navigate } from "../shell/route";
import { focusComposer } from "./composerFocus";

const useSearch = lazyModule(() => import("../models/ModelSearch"));

interface Props {
  options: ChatOptions;
  onChange: (options: ChatOptions) => void;
  /** Given while `/model` holds the list of models open. */
  onClose?: () => void;
}

export function ModelPicker({ options, onChange, onClose }: Props): ReactNode {
  const t = useText();
  const { default_model } = useSettings();
  const inUse = options.model ?? default_model;
  const efforts = effortOptions(t);
  const effort = efforts.find(({ value }) => value === options.effort)?.label ?? "";
  const model = inUse?.model ?? t.models.none;
  const [open, setOpen] = useState(false);
  const search = useSearch(useIsDrawn());
  const onOpenChange = (next: boolean): void => {
    setOpen(next);
    onClose?.();
  };

  return (
    <>
      <Popover
        button={(props) => (
          <Button look="quiet" small aria-label={`${t.models.model}: ${model}`} {...props}>
            <span className="truncate">{model}</span>
            <ChevronDown />
          </Button>
        )}
        isOpen={search !== null && (open || onClose !== undefined)}
        onOpenChange={onOpenChange}
        className="menu model-search"
        aria-label={t.settings.models}
        onCloseAutoFocus={(event) => {
          event.preventDefault();
          focusComposer();
        }}
      >
        {search && (
          <search.ModelSearch
            inUse={inUse}
            onChoose={(choice) => {
              onChange({ ...options, model: choice });
              onOpenChange(false);
            }}
          />
        )}
      </Popover>
      {/* The mode has an "Auto" too, so the effort shows only once one is chosen. */}
      <Picker
        name={`${t.models.effort}: ${effort}`}
        shown={options.effort === null ? undefined : effort}
        icon={Gauge}
      >
        <div className="menu-label">{t.models.effort}</div>
        {efforts.map(({ value, label }) => (
          <MenuChoice
            key={label}
            label={label}
            checked={value === options.effort}
            onSelect={() => onChange({ ...options, effort: value })}
          />
        ))}
      </Picker>
    </>
  );
}

interface ChoicesProps {
  inUse: ModelChoice | null;
  onChoose: (model: ModelChoice) => void;
}

/** The items of a menu of models. */
export function ModelChoices({ inUse, onChoose }: ChoicesProps): ReactNode {
  const t = useText();
  const { providers, default_model } = useSettings();
  return (
    <>
      {providers.map((provider) => {
        const choices = modelsOf(provider, [default_model, inUse]);
        if (choices.length === 0) return null;
        return (
          <div role="group" key={provider.id}>
            <div className="menu-label">{provider.label}</div>
            {choices.map((choice) => (
              <MenuChoice
                key={choice.model}
                label={choice.model}
                checked={sameModel(choice, inUse)}
                onSelect={() => onChoose(choice)}
              />
            ))}
          </div>
        );
      })}
      <MenuSeparator />
      <MenuItem
        icon={Settings}
        label={t.models.manage}
        onSelect={() => navigate({ screen: "settings" })}
      />
    </>
  );
}

interface PickerProps {
  name: string;
  shown?: string;
  icon: LucideIcon;
  mode?: ChatMode;
  children: ReactNode;
}

export function Picker({ name, shown, icon, mode, children }: PickerProps): ReactNode {
  const face = shown ? { children: <span className="truncate">{shown}</span> } : { title: name };
  return (
    <Dropdown button={{ icon, "aria-label": name, "data-mode": mode, ...face }} side="top">
      {children}
    </Dropdown>
  );
}
