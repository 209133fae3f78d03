// Tests import src/, and get a copy without its types that Node loads itself. Through the test runner's own loader,
// the source took four times as long to load in each worker, and ran slower.
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const SOURCE = fileURLToPath(new URL("../../src", import.meta.url));
/** As deep as src/ is, since some modules find package.json by a relative path. */
const COPY = fileURLToPath(new URL("../../.compiled", import.meta.url));

/** For Vitest's settings. It keeps one adapter, which test/adapters/chat.ts loads against two versions of its SDK. */
export const FROM_COPY = {
  alias: [{ find: /^(?:\.\.\/)+src\/(.*\.js)$/, replacement: `${COPY}/$1` }],
  server: { deps: { external: [/\/\.compiled\/(?!adapters\/ai-sdk\/)/, /\/dist\//] } },
};

export default async function setup(project) {
  project.onTestsRerun(compile);
  await compile();
}

async function compile() {
  const { outputFiles } = await build({
    entryPoints: [`${SOURCE}/**/*.ts`, `${SOURCE}/**/*.tsx`],
    outbase: SOURCE,
    outdir: COPY,
    platform: "node",
    format: "esm",
    target: "node20",
    sourcemap: true,
    sourcesContent: false,
    write: false,
  });
  // Another run may be loading these, so a file appears whole, and only if it has changed.
  for (const { path, text } of outputFiles) {
    if (existsSync(path) && readFileSync(path, "utf8") === text) continue;
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(`${path}.${process.pid}`, text);
    renameSync(`${path}.${process.pid}`, path);
  }
  const current = new Set(outputFiles.map(({ path }) => path));
  for (const name of readdirSync(COPY, { recursive: true }))
    if (/\.(js|map)$/.test(name) && !current.has(`${COPY}/${name}`)) rmSync(`${COPY}/${name}`, { force: true });
}
