import type { ReactNode } from "react";

import { Tooltips } from "../components/Tooltips";
import { HeldDialog } from "../held/HeldDialog";
import { SignInDialog } from "../oauth/SignInDialog";
import { Palette } from "../search/Palette";
import { RefusedLinks } from "../setup/RefusedLinks";
import { SetupDialog } from "../setup/SetupDialog";
import { ToolReviewDialog } from "../trust/ToolReviewDialog";
import { Updates } from "../updates/Updates";
import { QuitQuestion } from "./QuitQuestion";

/** The dialogs and tooltips that can open over any screen. */
export function Dialogs(): ReactNode {
  return (
    <>
      <Palette />
      <SignInDialog />
      <ToolReviewDialog />
      <SetupDialog />
      <RefusedLinks />
      <HeldDialog />
      <Updates />
      <QuitQuestion />
      <Tooltips />
    </>
  );
}
