import react from "@vitejs/plugin-react";
import { defineConfig, type Plugin } from "vitest/config";

/** Every web view reads WOFF2, and KaTeX's other formats would triple the size of its fonts. */
const woff2Only: Plugin = {
  name: "woff2-only",
  enforce: "pre",
  transform: (code, id) =>
    id.endsWith("katex.min.css")
      ? code.replace(/,url\([^)]+\) format\("(woff|truetype)"\)/g, "")
      : null,
};

export default defineConfig({
  plugins: [react(), woff2Only],
  clearScreen: false,
  server: { port: 1420, strictPort: true },
  build: {
    // The content security policy takes no font from a `data:` address.
    assetsInlineLimit: 0,
    // The page loads from the program itself, not over a network.
    chunkSizeWarningLimit: 1000,
    // One sheet, so that no screen's look depends on which others have loaded.
    cssCodeSplit: false,
    modulePreload: { polyfill: false },
    rolldownOptions: {
      // Each file costs the start a round trip through the program.
      output: { codeSplitting: { groups: [{ name: "start", tags: ["$initial"] }] } },
    },
  },
  test: {
    environment: "jsdom",
    // Each file still gets a context of its own, but jsdom is loaded only once for each worker.
    pool: "vmThreads",
    setupFiles: "src/testing/setup.ts",
    testTimeout: 60_000,
    maxWorkers: 2,
  },
});
