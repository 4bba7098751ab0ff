import "./styles.css";

import { StrictMode } from "react";
import { flushSync } from "react-dom";
import { createRoot } from "react-dom/client";

import { starting } from "./early";
import { holdQueries } from "./engine/useQuery";
import { App } from "./shell/App";
import { afterShown, keepPrefetched } from "./shell/firstDraw";
import { restoreWindow } from "./shell/windowState";

void starting.then((start) => {
  if ("state" in start) {
    keepPrefetched(start.state);
    restoreWindow(start.state.window);
  }
  const root = document.getElementById("root");
  if (!root) return;
  holdQueries(afterShown());
  flushSync(() =>
    createRoot(root).render(
      <StrictMode>
        <App start={start} />
      </StrictMode>,
    ),
  );
});
