// The hook starts before every tool call, and loading its modules one by one would take most of its time.
import { isAscii } from "node:buffer";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { isAbsolute, resolve } from "node:path";
import { build } from "rolldown";

const FOLDER = "dist/cli/hook/bundle";
const LAZY = "\0lazy:";
const CEL = /^@bufbuild\/cel(\/ext)?$/;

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
      return `module.exports = require(${JSON.stringify(CEL.test(name) ? "./cel.cjs" : name)});`;
    },
  };
}

/** CommonJS starts faster than an ES module, and ASCII needs no decoding. */
async function bundle(input, file, options) {
  const minify = { compress: true, mangle: true, codegen: { removeWhitespace: true, asciiOnly: true } };
  const output = { file, format: "cjs", codeSplitting: false, minify };
  const built = await build({ input, platform: "node", output, ...options });
  if (!isAscii(readFileSync(file))) throw new Error(`${file} is not ASCII, which is how the hook reads it.`);
  return built.output[0].moduleIds.map((id) => id.replaceAll("\\", "/"));
}

const celEntry = {
  name: "cel-entry",
  resolveId: (id) => (id === "cel" ? resolve("cel.js") : null),
  load: (id) => (id === resolve("cel.js") ? 'export * from "@bufbuild/cel"; export * from "@bufbuild/cel/ext";' : null),
};

const bundles = await Promise.all([
  bundle("dist/cli/main.js", "dist/cli/main.cjs", { external: (_, importer) => importer !== undefined }),
  bundle("dist/cli/hook/start-hook.js", `${FOLDER}/start-hook.cjs`),
  bundle("dist/cli/hook/run-hook.js", `${FOLDER}/run-hook.cjs`, {
    plugins: [onDemandExcept(/^(yaml|unbash|canonicalize)$/)],
  }),
  // Larger than all the rest, and only a policy with conditions needs it.
  bundle("cel", `${FOLDER}/cel.cjs`, { plugins: [celEntry] }),
]);

const modules = bundles.flat();
const packages = new Set(modules.flatMap((id) => /^.*\/node_modules\/(@[^/]+\/)?[^/]+/.exec(id)?.[0] ?? []));
const notices = [...packages].sort().map((folder) => {
  const { name, version, license } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
  const file = readdirSync(folder).find((each) => /^licen[sc]e/i.test(each));
  return `${name} ${version} (${license})\n\n${file ? readFileSync(`${folder}/${file}`, "utf8") : ""}`;
});
writeFileSync(`${FOLDER}/LICENSES.txt`, notices.join("\n\n"));
