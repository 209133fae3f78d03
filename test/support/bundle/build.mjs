// build.mjs SCRIPT LAUNCHER: bundles a script with all that it imports, and writes a launcher for the bundle.
import { existsSync, mkdirSync, realpathSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { pathToFileURL } from "node:url";

const [given, launcher] = process.argv.slice(2);
const script = realpathSync(given);
const folder = `${launcher}.parts`;

function claimFolder() {
  try {
    mkdirSync(folder);
    return true;
  } catch (error) {
    if (error.code !== "EEXIST") throw error;
    return false;
  }
}

// Workers often need a bundle at the same moment. One builds it, and the others wait, or take over if that fails.
mkdirSync(dirname(folder), { recursive: true });
while (!claimFolder()) {
  if (existsSync(launcher)) process.exit();
  await setTimeout(50);
}
process.on("exit", () => existsSync(launcher) || rmSync(folder, { recursive: true }));
const { build } = await import("rolldown");

const asScripts = {
  name: "as-scripts",
  transform: {
    filter: { code: /import\.meta|__filename|\bawait\b/ },
    handler(code, path) {
      // Each module keeps the `import.meta` of its own file, by which it finds the files beside it.
      const meta = JSON.stringify({ url: pathToFileURL(path), filename: path, dirname: dirname(path) });
      const placed = code.replace(/^(#!.*)?/, () => `var __meta = ${meta};`);
      if (path !== script) return /import\.meta|__filename/.test(code) ? placed : null;
      // V8 keeps the bytecode of scripts only, and a script cannot await at its top level.
      const { body } = this.parse(placed);
      const isOuter = ({ type }) => /^(Import|Export)/.test(type);
      const textOf = (nodes) => nodes.map(({ start, end }) => placed.slice(start, end)).join("\n");
      return `${textOf(body.filter(isOuter))}\n(async () => {${textOf(body.filter((node) => !isOuter(node)))}})();`;
    },
  },
};

await build({
  input: script,
  platform: "node",
  external: ["pg-native"],
  // Its main file hides what it requires from a bundler.
  resolve: { alias: { "jsonc-parser": "jsonc-parser/lib/esm/main.js" } },
  transform: { define: { "import.meta": "__meta", __filename: "__meta.filename" } },
  plugins: [asScripts],
  logLevel: "silent",
  // Each `import()` gets a file of its own, so that a process reads only what it uses. ASCII needs no decoding.
  output: {
    dir: folder,
    format: "cjs",
    entryFileNames: "main.js",
    dynamicImportInCjs: false,
    minify: { compress: false, mangle: false, codegen: { removeWhitespace: true, asciiOnly: true } },
    comments: false,
  },
});

const call = [join(import.meta.dirname, "launch.cjs"), script, folder].map((path) => JSON.stringify(path));
writeFileSync(join(folder, "launcher"), `require(${call[0]})(${call[1]}, ${call[2]});\n`);
renameSync(join(folder, "launcher"), launcher);
