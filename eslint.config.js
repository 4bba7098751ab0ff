import js from "@eslint/js";
import reactHooks from "eslint-plugin-react-hooks";
import { defineConfig, globalIgnores } from "eslint/config";
import globals from "globals";
import typescript from "typescript-eslint";

export default defineConfig(
  globalIgnores([
    "target",
    "gen",
    "permissions",
    ".tools",
    "test-results",
    "ui/dist",
    "ui/src/engine/{characters,commands,problems,protocol}.ts",
  ]),
  js.configs.recommended,
  { rules: { eqeqeq: "error" } },
  { files: ["**/*.{js,mjs}"], languageOptions: { globals: globals.node } },
  // These pass functions to the page to run there.
  {
    files: ["tests/window/**", "tests/full/example-apps.test.mjs", "benches/window/typing.mjs"],
    languageOptions: { globals: globals.browser },
  },
  {
    files: ["ui/**/*.{ts,tsx}", "tests/window/**"],
    rules: {
      "no-restricted-properties": [
        "error",
        {
          property: "labels",
          message: "WebKitGTK 2.50 can abort when it collects this list after a reload.",
        },
      ],
    },
  },
  {
    files: ["crates/web/src/**/*.js"],
    languageOptions: { globals: globals.browser, sourceType: "script" },
  },
  {
    files: ["ui/**/*.{ts,tsx}"],
    extends: [typescript.configs.strictTypeChecked, reactHooks.configs.flat.recommended],
    languageOptions: {
      parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname },
    },
    rules: {
      "@typescript-eslint/no-confusing-void-expression": ["error", { ignoreArrowShorthand: true }],
      "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
      "@typescript-eslint/switch-exhaustiveness-check": [
        "error",
        { considerDefaultExhaustiveForUnions: true },
      ],
      "no-restricted-syntax": [
        "error",
        {
          selector: ":matches(Identifier, JSXIdentifier)[name=/^(dangerouslySetI|i)nnerHTML$/]",
          message: "Text from models and servers must stay text.",
        },
      ],
    },
  },
);
