import type { ReactNode } from "react";

import { HeldDialog } from "../held/HeldDialog";
import { SignInDialog } from "../oauth/SignInDialog";
import { RefusedLinks } from "../setup/RefusedLinks";
import { SetupDialog } from "../setup/SetupDialog";
import { ReviewDialog } from "../trust/ReviewDialog";

/** The dialogs that can open over any screen. */
export function Dialogs(): ReactNode {
  return (
    <>
      <SignInDialog />
      <ReviewDialog />
      <SetupDialog />
      <RefusedLinks />
      <HeldDialog />
    </>
  );
}
