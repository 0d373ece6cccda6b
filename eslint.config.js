import js from "@eslint/js";
import stylistic from "@stylistic/eslint-plugin";
import globals from "globals";

export default [
  { ignores: ["tmp/", "vendor/"] },
  js.configs.recommended,
  stylistic.configs.customize({
    quotes: "double", semi: true, braceStyle: "1tbs", arrowParens: true, quoteProps: "as-needed", jsx: false,
  }),
  {
    rules: {
      eqeqeq: "error",
      "no-shadow": "error",
      "prefer-const": "error",
      "@stylistic/max-len": ["error", 120],
      "@stylistic/operator-linebreak": ["error", "after", { overrides: { "?": "before", ":": "before" } }],
    },
  },
  {
    files: ["lib/**/*.js"],
    languageOptions: { globals: globals.browser },
    rules: {
      // A profile's names must never be read as markup.
      "no-restricted-properties": [
        "error", ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property })),
      ],
    },
  },
  { ignores: ["lib/**"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
