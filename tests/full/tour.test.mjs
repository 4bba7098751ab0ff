import { windowTest } from "../window/desktop.mjs";
import { APPEARANCES, tour } from "../window/tour/audit.mjs";
import { ROUTES } from "../window/tour/routes.mjs";

for (const [name, route] of Object.entries(ROUTES)) {
  windowTest(`in every language and theme: ${name}`, (t, open) =>
    tour(t, open, route, () => APPEARANCES),
  );
}
