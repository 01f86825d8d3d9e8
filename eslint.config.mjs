import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: [".venv", "vadviz/web/built"] },
  js.configs.recommended,
  { languageOptions: { globals: globals.browser } },
];
