// The hook starts before every tool call, and loading its modules one by one would take most of its time.
import { isAscii } from "node:buffer";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { isAbsolute, resolve } from "node:path";
import { build } from "rolldown";

const FOLDER = "dist/cli/hook/bundle";
const LAZY = "\0lazy:";
/** Each has a bundle of its own, since most calls need neither. */
const APART = {
  "@bufbuild/cel": 'require("./cel.cjs")',
  "@bufbuild/cel/ext": 'require("./cel.cjs")',
  yaml: 'require("./yaml.cjs").yaml',
};

/** Leaves out every package but those named. The bundler would load them all at the top of the file. */
function onDemandExcept(inlined) {
  return {
    name: "on-demand",
    resolveId(id, importer) {
      if (importer?.startsWith(LAZY) || id.endsWith(".cjs")) return { id, external: true };
      return !importer || /^[.\0]/.test(id) || isAbsolute(id) || inlined.test(id) ? null : LAZY + id;
    },
    load(id) {
      if (!id.startsWith(LAZY)) return null;
      const name = id.slice(LAZY.length);
      return `module.exports = ${APART[name] ?? `require(${JSON.stringify(name)})`};`;
    },
  };
}

const SQLITE = "@photostructure/sqlite";
/** Its code finds its binary from `__dirname`. `resolve` itself comes last, since it loads Node's ES module resolver. */
const SQLITE_FOLDER = `const __resolve = require("node:module").createRequire(__filename).resolve;
const __dirname = __resolve.paths("${SQLITE}").map((folder) => folder + "/${SQLITE}/dist").find(require("node:fs").existsSync)
  ?? require("node:path").dirname(__resolve("${SQLITE}"));`;

/** The driver's JavaScript comes from a bundle, whose bytecode is kept. Its version is pinned, so it fits the binary. */
const bundledSqlite = {
  name: "bundled-sqlite",
  transform(code, id) {
    if (!/store.sqlite.driver\.js$/.test(id)) return null;
    const changed = code.replace(/createRequire\(.*\)\("@photostructure\/sqlite"\)/, 'require("./sqlite.cjs")');
    if (changed === code) throw new Error(`${id} no longer loads ${SQLITE} in the way that this script expects.`);
    return changed;
  },
};

/** CommonJS starts faster than an ES module, and ASCII needs no decoding. */
async function bundle(input, files, options) {
  const minify = { compress: true, mangle: true, codegen: { removeWhitespace: true, asciiOnly: true } };
  const output = { format: "cjs", codeSplitting: false, minify, ...files };
  const { output: chunks } = await build({ input, platform: "node", output, ...options });
  for (const { fileName, code } of chunks)
    if (!isAscii(Buffer.from(code))) throw new Error(`${fileName} is not ASCII, which is how the hook reads it.`);
  return chunks.flatMap(({ moduleIds }) => moduleIds.map((id) => id.replaceAll("\\", "/")));
}

function bundleOf(name, code) {
  const entry = resolve(`${name}.js`);
  const plugin = { name, resolveId: (id) => (id === entry ? id : null), load: (id) => (id === entry ? code : null) };
  return bundle(entry, { file: `${FOLDER}/${name}.cjs` }, { plugins: [plugin] });
}

const bundles = await Promise.all([
  bundle("dist/cli/main.js", { file: "dist/cli/main.cjs" }, { external: (_, importer) => importer !== undefined }),
  bundle("dist/cli/hook/start-hook.js", { file: `${FOLDER}/start-hook.cjs` }),
  bundle(
    "dist/cli/hook/run-hook.js",
    {
      dir: FOLDER,
      entryFileNames: "run-hook.cjs",
      // Each `import()` gets a file of its own. Their hashes are in run-hook.cjs, so its digest covers the whole build.
      codeSplitting: true,
      chunkFileNames: "[name].[hash].cjs",
      // The first touch of the global loads all of node:perf_hooks.
      intro: "const performance = { now: () => process.uptime() * 1000 };",
    },
    {
      preserveEntrySignatures: "allow-extension",
      plugins: [bundledSqlite, onDemandExcept(/^(unbash|canonicalize|smol-toml)$/)],
    },
  ),
  bundleOf(
    "cel",
    'export { celEnv, celFunc, CelScalar, isCelList, isCelMap, isCelUint, parse, plan } from "@bufbuild/cel"; export { strings } from "@bufbuild/cel/ext";',
  ),
  bundle(`node_modules/${SQLITE}/dist/index.cjs`, { file: `${FOLDER}/sqlite.cjs`, intro: SQLITE_FOLDER }),
  bundleOf("yaml", 'export { default as yaml } from "yaml";'),
]);

const modules = bundles.flat();
const packages = new Set(modules.flatMap((id) => /^.*\/node_modules\/(@[^/]+\/)?[^/]+/.exec(id)?.[0] ?? []));
const notices = [...packages].sort().map((folder) => {
  const { name, version, license } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
  const file = readdirSync(folder).find((each) => /^licen[sc]e/i.test(each));
  return `${name} ${version} (${license})\n\n${file ? readFileSync(`${folder}/${file}`, "utf8") : ""}`;
});
writeFileSync(`${FOLDER}/LICENSES.txt`, notices.join("\n\n"));
