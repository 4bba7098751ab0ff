import { chmodSync } from "node:fs";

export const SUDO_PASSWORD = "0pen-Sesame-42";

/** Puts a `sudo` in `folder` that asks as the real one does with `-A`, and gives no rights. */
export function fakeSudo(home, folder) {
  const script = `#!/bin/sh\nshift\n[ "$("$SUDO_ASKPASS" prompt)" = ${SUDO_PASSWORD} ] && exec "$@"\n`;
  chmodSync(home.write(`${folder}/sudo`, script), 0o755);
  return `${home.path(folder)}:${home.env.PATH}`;
}
