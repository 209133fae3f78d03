// build.mjs SCRIPT LAUNCHER: bundles a script with all that it imports, and writes a launcher for the bundle.
import { mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";

const [script, launcher] = process.argv.slice(2);
const bundle = `${launcher}.bundle`;

/** Each module keeps the `import.meta` of its own file, by which it finds the files beside it. */
function keepImportMeta({ onLoad }) {
  onLoad({ filter: /\.[cm]?js$/, namespace: "file" }, ({ path }) => {
    const source = readFileSync(path, "utf8");
    if (!/import\.meta|__filename/.test(source)) return undefined;
    const meta = JSON.stringify({ url: pathToFileURL(path), filename: path, dirname: dirname(path) });
    return { contents: source.replace(/^(#!.*)?/, () => `var __meta = ${meta};`) };
  });
}

/** V8 keeps the bytecode of scripts only, and a script has no import statements. */
function requireBuiltins({ onResolve, onLoad }) {
  onResolve({ filter: /^[a-z]/ }, ({ path, kind }) =>
    isBuiltin(path) && kind !== "require-call" ? { path, namespace: "builtin" } : undefined,
  );
  onLoad({ filter: /./, namespace: "builtin" }, ({ path }) => ({ contents: `module.exports = require("${path}");` }));
}

const { outputFiles } = await build({
  // Imported, since the bundle would keep the exports of an entry.
  stdin: { contents: `import ${JSON.stringify(script)};`, resolveDir: dirname(script) },
  bundle: true,
  write: false,
  platform: "node",
  format: "esm",
  minifyWhitespace: true,
  legalComments: "none",
  external: ["pg-native"],
  // Its main file hides what it requires from a bundler.
  alias: { "jsonc-parser": "jsonc-parser/lib/esm/main.js" },
  define: { "import.meta": "__meta", __filename: "__meta.filename" },
  plugins: [keepImportMeta, requireBuiltins].map((setup) => ({ name: setup.name, setup })),
  banner: { js: '(async (require) => { "use strict";' },
  footer: { js: "})" },
  logLevel: "error",
});

// Decoding megabytes of UTF-8 would be a third of each start. esbuild escapes all else, but not regular expressions.
const escaped = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
const ascii = outputFiles[0].text.replace(/[\x80-\uffff]/g, escaped);

mkdirSync(dirname(launcher), { recursive: true });
// Two workers may do this at once, so a file appears whole or not at all.
const call = [join(import.meta.dirname, "launch.cjs"), script, bundle].map((path) => JSON.stringify(path));
for (const [file, contents] of [
  [bundle, ascii],
  [launcher, `require(${call[0]})(${call[1]}, ${call[2]});\n`],
]) {
  writeFileSync(`${file}.${process.pid}`, contents);
  renameSync(`${file}.${process.pid}`, file);
}
