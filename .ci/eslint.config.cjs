// ESLint's recommended rules for the console's scripts. .ci/run installs the modules under target/npm.
const js = require("../target/npm/node_modules/@eslint/js");
const globals = require("../target/npm/node_modules/globals");

module.exports = [
  js.configs.recommended,
  { languageOptions: { globals: { ...globals.browser, Chart: "readonly", CodeMirror: "readonly", Tabulator: "readonly" } } },
];
