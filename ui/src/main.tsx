import "./styles.css";

import { StrictMode } from "react";
import { createRoot } from "react-dom/client";

import { starting } from "./early";
import { App } from "./shell/App";
import { keepBlankChat } from "./shell/firstDraw";
import { restoreWindow } from "./shell/windowState";

void starting.then((start) => {
  if ("state" in start) {
    keepBlankChat(start.state.blank);
    restoreWindow(start.state.window);
  }
  const root = document.getElementById("root");
  if (!root) return;
  createRoot(root).render(
    <StrictMode>
      <App start={start} />
    </StrictMode>,
  );
});
