import type { ReactNode } from "react";

import icon from "../../../icons/icon.svg";

export function Logo(): ReactNode {
  return <img className="mark" src={icon} alt="" draggable={false} />;
}
