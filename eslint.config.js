import js from "@eslint/js";
import stylistic from "@stylistic/eslint-plugin";
import globals from "globals";

export default [
  { ignores: ["tmp/", "vendor/", "lib/rbsight/viewer/bundle/"] },
  js.configs.recommended,
  {
    plugins: { "@stylistic": stylistic },
    rules: {
      eqeqeq: "error",
      "no-shadow": "error",
      "one-var": ["error", "never"],
      "prefer-const": "error",
      "@stylistic/max-len": ["error", 120],
    },
  },
  {
    files: ["lib/**/*.js"],
    languageOptions: { globals: globals.browser },
    rules: {
      // A profile's names must never be read as markup.
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property })),
      ],
    },
  },
  // Tests run in Node, and hand some of their functions to the page.
  { ignores: ["lib/**"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
