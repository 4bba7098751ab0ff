import { type ReactNode, useLayoutEffect, useRef } from "react";

import { lazyModule } from "../components/lazyModule";
import type { Formula } from "./math";

const useTypesetter = lazyModule(() => import("./typeset"));

export function Tex({ tex, block, source }: Formula): ReactNode {
  const typesetter = useTypesetter();
  const target = useRef<HTMLSpanElement>(null);

  useLayoutEffect(() => {
    if (target.current && !typesetter?.typeset(tex, block, target.current)) {
      target.current.textContent = source;
    }
  }, [typesetter, tex, block, source]);

  return <span ref={target} className={block ? "formula block" : "formula"} />;
}
