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

/** Runs `early.ts` without waiting for the rest, and saves the style's round trip. */
const quickStart: Plugin = {
  name: "quick-start",
  enforce: "post",
  generateBundle(_, bundle) {
    const files = Object.values(bundle);
    const page = bundle["index.html"];
    const sheet = files.find(({ fileName }) => fileName.endsWith(".css"));
    const early = files.find((file) => file.type === "chunk" && file.name === "early");
    if (page?.type !== "asset" || sheet?.type !== "asset" || !early)
      return this.error("The page, its style or its early script is missing.");
    const first = `<script type="module" crossorigin src="/${early.fileName}"></script>`;
    page.source = String(page.source)
      .replace("<script", `${first}<script`)
      .replace(/<link rel="stylesheet"[^>]*>/, () => `<style>${String(sheet.source)}</style>`);
    Reflect.deleteProperty(bundle, sheet.fileName);
  },
};

export default defineConfig({
  plugins: [react(), woff2Only, quickStart],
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
      output: {
        // A web view holds a script with any other character in two bytes for each.
        charset: "ascii",

        // Each file costs the start a round trip through the program.
        codeSplitting: {
          groups: [
            { name: "early", test: /src[\\/]early\.ts$/, priority: 1 },
            { name: "start", tags: ["$initial"] },
          ],
        },
      },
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
