import { type ReactNode, useState } from "react";

import { Button } from "../components/Button";
import { Dialog } from "../components/Dialog";
import { Form, FormButtons, TextField } from "../components/Field";
import { Note } from "../components/Note";
import { Working } from "../components/Spinner";
import { oauth } from "../engine/commands";
import type { Problem } from "../engine/protocol";
import { useTask } from "../engine/useTask";
import { useText } from "../i18n/text";
import { ProblemNote } from "../problems/ProblemNote";
import { Copyable } from "./Copyable";
import { closeSignIn, startSignIn, type Step, useSignIn } from "./signIn";
import { TokenLocation } from "./SignInState";
import { SignInWaiting } from "./SignInWaiting";

export function SignInDialog(): ReactNode {
  const t = useText();
  const current = useSignIn();
  if (!current) return null;
  return (
    <Dialog wide title={t.signIn.title(current.name)} onClose={closeSignIn}>
      <Body {...current} />
    </Dialog>
  );
}

function Body({ name, step }: { name: string; step: Step }): ReactNode {
  const t = useText();
  const cancel = <Button onClick={closeSignIn}>{t.common.cancel}</Button>;
  switch (step.state) {
    case "preparing":
      return (
        <div className="actions">
          <div className="grow">
            <Working label={t.signIn.preparing} />
          </div>
          {cancel}
        </div>
      );
    case "waiting":
      return <SignInWaiting link={step.link} onPaste={oauth.paste} onCancel={closeSignIn} />;
    case "failed":
      if (step.failure.code === "client_id_needed") {
        return <ClientForm name={name} problem={step.failure} />;
      }
      return (
        <div className="stack">
          <ProblemNote problem={step.failure} onRetry={() => startSignIn(name)} />
          <div className="actions">{cancel}</div>
        </div>
      );
    case "done":
      return (
        <div className="stack">
          <Note tone="success" title={t.signIn.done(name)}>
            <TokenLocation place={step.place} />
          </Note>
          <div className="actions">
            <Button autoFocus look="primary" onClick={closeSignIn}>
              {t.common.close}
            </Button>
          </div>
        </div>
      );
  }
}

interface ClientFormProps {
  name: string;
  problem: Extract<Problem, { code: "client_id_needed" }>;
}

function ClientForm({ name, problem }: ClientFormProps): ReactNode {
  const t = useText();
  const [id, setId] = useState("");
  const [secret, setSecret] = useState("");
  const task = useTask();
  const save = async (): Promise<void> => {
    // Save the port, since every later sign-in must use the callback that the user registers.
    const port = Number(new URL(problem.redirect_uri).port) || null;
    await oauth.setClient(name, id.trim(), secret.trim() || null, port);
    startSignIn(name);
  };
  return (
    <Form onSubmit={() => task.run(save)}>
      <ProblemNote problem={problem} tone="info" />
      <Copyable label={t.signIn.callback} text={problem.redirect_uri} />
      <TextField code autoFocus label={t.signIn.clientId} value={id} onChange={setId} />
      <TextField
        code
        type="password"
        label={t.signIn.clientSecret}
        hint={t.models.keyHint}
        placeholder={t.common.optional}
        value={secret}
        onChange={setSecret}
      />
      <div className="pinned stack">
        {task.state === "failed" && <ProblemNote problem={task.failure} />}
        <FormButtons
          label={t.signIn.saveClient}
          busy={task.state === "running"}
          disabled={id.trim() === ""}
          onCancel={closeSignIn}
        />
      </div>
    </Form>
  );
}
