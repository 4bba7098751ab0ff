import "katex/dist/katex.min.css";

import katex from "katex";

/** Draws `tex` into `target`. Returns false if it cannot. */
export function typeset(tex: string, block: boolean, target: HTMLElement): boolean {
  try {
    // Without trust, `\href` and `\includegraphics` make no link and fetch nothing.
    katex.render(tex, target, { displayMode: block, trust: false, strict: false, maxSize: 20 });
    return true;
  } catch {
    return false;
  }
}
