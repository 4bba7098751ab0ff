import { KeyRound, LogOut } from "lucide-react";
import { type ReactNode, useState } from "react";

import { Button } from "../components/Button";
import { Confirm } from "../components/Dialog";
import { oauth } from "../engine/commands";
import type { TokenStorage } from "../engine/protocol";
import { useText } from "../i18n/text";

export function TokenLocation({ place }: { place: TokenStorage }): ReactNode {
  const t = useText();
  if (place.place === "keychain") return <p className="muted">{t.signIn.inKeychain}</p>;
  return (
    <>
      <p className="muted">{t.signIn.inFile}</p>
      <p className="hint mono path">{place.path}</p>
    </>
  );
}

export function SignedIn({ name, place }: { name: string; place: TokenStorage }): ReactNode {
  const t = useText();
  return (
    <section className="card" aria-label={t.signIn.signedIn}>
      <div className="setting signed-in">
        <span className="tile">
          <KeyRound />
        </span>
        <div className="grow">
          <p className="strong">{t.signIn.signedIn}</p>
          <TokenLocation place={place} />
        </div>
        <SignOut name={name} />
      </div>
    </section>
  );
}

export function SignOut({ name }: { name: string }): ReactNode {
  const t = useText();
  const [asking, setAsking] = useState(false);
  return (
    <>
      <Button small icon={LogOut} onClick={() => setAsking(true)}>
        {t.signIn.signOut}
      </Button>
      {asking && (
        <Confirm
          title={t.signIn.signOutTitle(name)}
          body={t.signIn.signOutBody}
          action={t.signIn.signOut}
          onConfirm={() => oauth.signOut(name)}
          onClose={() => setAsking(false)}
        />
      )}
    </>
  );
}
