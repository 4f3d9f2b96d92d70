import css from "@eslint/css";
import js from "@eslint/js";
import globals from "globals";

const markupSinks = ["innerHTML", "outerHTML", "insertAdjacentHTML", "write"];

export default [
  {
    files: ["**/*.js"],
    languageOptions: { sourceType: "script", ecmaVersion: 2022, globals: globals.browser },
    rules: {
      ...js.configs.recommended.rules,
      eqeqeq: "error",
      strict: ["error", "global"],
      "no-eval": "error",
      "prefer-const": "error",
      // Users' text must stay text.
      "no-restricted-properties": ["error", ...markupSinks.map((property) => ({ property }))],
    },
  },
  {
    files: ["**/*.css"],
    language: "css/css",
    plugins: { css },
    rules: {
      ...css.configs.recommended.rules,
      "css/use-baseline": ["error", { available: "newly" }],
      // The colours are defined in page.css, and used in the others.
      "css/no-invalid-properties": ["error", { allowUnknownVariables: true }],
    },
  },
];
