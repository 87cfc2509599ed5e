import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["**/target/", "dist/", ".venv/"] },
  js.configs.recommended,
  {
    languageOptions: { globals: { ...globals.browser, chrome: "readonly" } },
    rules: {
      eqeqeq: "error",
      "no-eval": "error",
      "no-var": "error",
      "prefer-const": "error",
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
          property,
          message: "Build elements with el(), so that text stays text.",
        })),
      ],
    },
  },
  { files: ["tests/**"], languageOptions: { globals: { ...globals.node, standIn: "readonly" } } },
];
