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
      if (importer?.startsWith(LAZY)) return { id, external: true };
      return !importer || /^[.\0]/.test(id) || isAbsolute(id) || inlined.test(id) ? null : LAZY + id;
    },
    load(id) {
      if (!id.startsWith(LAZY)) return null;
      const name = id.slice(LAZY.length);
      return `module.exports = ${APART[name] ?? `require(${JSON.stringify(name)})`};`;
    },
  };
}

/** CommonJS starts faster than an ES module, and ASCII needs no decoding. */
async function bundle(input, file, { intro, ...options } = {}) {
  const minify = { compress: true, mangle: true, codegen: { removeWhitespace: true, asciiOnly: true } };
  const output = { file, intro, format: "cjs", codeSplitting: false, minify };
  const built = await build({ input, platform: "node", output, ...options });
  if (!isAscii(readFileSync(file))) throw new Error(`${file} is not ASCII, which is how the hook reads it.`);
  return built.output[0].moduleIds.map((id) => id.replaceAll("\\", "/"));
}

function bundleOf(name, code) {
  const entry = resolve(`${name}.js`);
  const plugin = { name, resolveId: (id) => (id === entry ? id : null), load: (id) => (id === entry ? code : null) };
  return bundle(entry, `${FOLDER}/${name}.cjs`, { plugins: [plugin] });
}

const bundles = await Promise.all([
  bundle("dist/cli/main.js", "dist/cli/main.cjs", { external: (_, importer) => importer !== undefined }),
  bundle("dist/cli/hook/start-hook.js", `${FOLDER}/start-hook.cjs`),
  bundle("dist/cli/hook/run-hook.js", `${FOLDER}/run-hook.cjs`, {
    // The first touch of the global loads all of node:perf_hooks.
    intro: "const performance = { now: () => process.uptime() * 1000 };",
    plugins: [onDemandExcept(/^(unbash|canonicalize|smol-toml)$/)],
  }),
  bundleOf(
    "cel",
    'export { celEnv, celFunc, CelScalar, isCelList, isCelMap, isCelUint, parse, plan } from "@bufbuild/cel"; export { strings } from "@bufbuild/cel/ext";',
  ),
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
