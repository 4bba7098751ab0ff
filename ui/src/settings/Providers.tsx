import { Cpu, KeyRound, Plus, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";

import { Button } from "../components/Button";
import { Confirm, Dialog } from "../components/Dialog";
import { Form, FormButtons } from "../components/Field";
import { Menu } from "../components/Menu";
import { Empty, Section } from "../components/Page";
import { models } from "../engine/commands";
import type { ProviderDraft, ProviderView } from "../engine/protocol";
import { useTask } from "../engine/useTask";
import { useText } from "../i18n/text";
import { modelsOf, sameModel } from "../models/choices";
import { ModelSetup } from "../models/ModelSetup";
import { type Address, AddressFields, KeyField } from "../models/ProviderFields";
import type { Source } from "../models/SourceStep";
import { ProblemNote } from "../problems/ProblemNote";
import { runWithToast } from "../problems/report";
import { useSettings } from "./context";

export function Providers(): ReactNode {
  const t = useText();
  const { providers, default_model } = useSettings();
  const [adding, setAdding] = useState(false);
  const close = (): void => setAdding(false);
  const shown = providers.filter(
    ({ id, configured }) => configured || id === default_model?.provider,
  );
  const add = (
    <Button icon={Plus} onClick={() => setAdding(true)}>
      {t.settings.addProvider}
    </Button>
  );
  return (
    <Section title={t.settings.models} actions={add}>
      {shown.length === 0 && (
        <div className="card">
          <Empty icon={Cpu} title={t.settings.noProviders} body={t.settings.noProvidersBody} />
        </div>
      )}
      {shown.map((provider) => (
        <Provider key={provider.id} provider={provider} />
      ))}
      {adding && (
        <Dialog wide title={t.settings.addProvider} onClose={close}>
          <ModelSetup finish={t.common.save} onSaved={close} />
        </Dialog>
      )}
    </Section>
  );
}

type Open = { dialog: "model"; source: Source } | { dialog: "edit" | "remove" } | null;

/** The name under which an endpoint of the user's own is saved. */
const ownName = ({ id }: ProviderView): string | undefined => /^custom:(.+)$/.exec(id)?.[1];

function Provider({ provider }: { provider: ProviderView }): ReactNode {
  const t = useText();
  const { default_model } = useSettings();
  const [open, setOpen] = useState<Open>(null);
  const close = (): void => setOpen(null);
  const { id, label } = provider;
  const source: Source = { label, draft: { kind: "known", id, api_key: null } };
  const editLabel = ownName(provider) ? t.settings.changeAddress : t.settings.changeKey;

  return (
    <div className="card" role="group" aria-label={label}>
      <div className="setting">
        <div className="grow">
          <div className="row">
            <span className="strong truncate">{label}</span>
            {provider.has_key && <span className="badge">{t.settings.keySaved}</span>}
            {provider.needs_key && !provider.has_key && (
              <span className="badge warning">{t.settings.keyMissing}</span>
            )}
          </div>
          <div className="hint truncate">{provider.base_url}</div>
        </div>
        <Button small onClick={() => setOpen({ dialog: "model", source })}>
          {t.settings.addModel}
        </Button>
        <Menu
          label={t.common.moreFor(label)}
          actions={[
            { label: editLabel, icon: KeyRound, onSelect: () => setOpen({ dialog: "edit" }) },
            {
              label: t.common.remove,
              icon: Trash2,
              danger: true,
              onSelect: () => setOpen({ dialog: "remove" }),
            },
          ]}
        />
      </div>
      {modelsOf(provider, [default_model]).map((choice) => (
        <div key={choice.model} className="row saved-model">
          <span className="mono truncate grow">{choice.model}</span>
          {sameModel(choice, default_model) ? (
            <span className="badge accent">{t.settings.default}</span>
          ) : (
            <Button look="quiet" small onClick={() => runWithToast(models.setDefault(choice))}>
              {t.settings.makeDefault}
            </Button>
          )}
        </div>
      ))}
      {open?.dialog === "model" && (
        <Dialog wide title={t.settings.addModel} onClose={close}>
          <ModelSetup source={open.source} finish={t.common.save} onSaved={close} />
        </Dialog>
      )}
      {open?.dialog === "edit" && (
        <Dialog title={label} onClose={close}>
          <ProviderForm provider={provider} onClose={close} />
        </Dialog>
      )}
      {open?.dialog === "remove" && (
        <Confirm
          title={t.common.removeTitle(label)}
          body={t.settings.removeBody}
          onConfirm={() => models.removeProvider(id)}
          onClose={close}
        />
      )}
    </div>
  );
}

function ProviderForm({
  provider,
  onClose,
}: {
  provider: ProviderView;
  onClose: () => void;
}): ReactNode {
  const t = useText();
  const { id, base_url, api_mode } = provider;
  const [address, setAddress] = useState<Address | null>(null);
  const [key, setKey] = useState("");
  const task = useTask();
  const name = ownName(provider);
  const api_key = key.trim() || null;
  const draft: ProviderDraft =
    name && address
      ? { kind: "custom", name, ...address, api_key }
      : { kind: "known", id, api_key };
  return (
    <Form onSubmit={() => task.run(() => models.saveProvider(draft, null).then(onClose))}>
      {name && <AddressFields value={address ?? { base_url, api_mode }} onChange={setAddress} />}
      <KeyField provider={provider} value={key} onChange={setKey} />
      {address && provider.has_key && <p className="hint">{t.settings.keyStaysBehind}</p>}
      {task.state === "failed" && <ProblemNote problem={task.failure} />}
      <FormButtons
        busy={task.state === "running"}
        disabled={!address && !api_key}
        onCancel={onClose}
      />
    </Form>
  );
}
