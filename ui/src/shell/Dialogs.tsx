import type { ReactNode } from "react";

import { HeldDialog } from "../held/HeldDialog";
import { SignInDialog } from "../oauth/SignInDialog";
import { RefusedLinks } from "../setup/RefusedLinks";
import { SetupDialog } from "../setup/SetupDialog";
import { ToolReviewDialog } from "../trust/ToolReviewDialog";

/** The dialogs that can open over any screen. */
export function Dialogs(): ReactNode {
  return (
    <>
      <SignInDialog />
      <ToolReviewDialog />
      <SetupDialog />
      <RefusedLinks />
      <HeldDialog />
    </>
  );
}
