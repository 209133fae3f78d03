// Compiling the hook takes longer than running it, so V8's bytecode is kept from one call to the next.
// Node's own compile cache is not in version 20, and leaves out the functions that are compiled on first use.
import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, dirname, join } from "node:path";
import { Script } from "node:vm";
import { holdpointHome } from "../../wiring/home.js";

const DIGEST_BYTES = 32;
const MOST_KINDS = 200;

interface Cache {
  /** The kinds of call whose code is in it. */
  kinds: string[];
  bytecode: Buffer;
}

/** V8 compares no more than the length of the source, and may crash on bytecode that is damaged. */
function digestOf(source: Buffer, body: Buffer): Buffer {
  return createHash("sha256").update(source).update(body).digest();
}

function readCache(file: string, source: Buffer): Cache | undefined {
  try {
    const bytes = readFileSync(file);
    const body = bytes.subarray(DIGEST_BYTES);
    if (!digestOf(source, body).equals(bytes.subarray(0, DIGEST_BYTES))) return undefined;
    const cut = body.indexOf("\n");
    return { kinds: JSON.parse(body.toString("utf8", 0, cut)), bytecode: body.subarray(cut + 1) };
  } catch {
    return undefined;
  }
}

function writeCache(file: string, source: Buffer, { kinds, bytecode }: Cache): void {
  const body = Buffer.concat([Buffer.from(`${JSON.stringify(kinds.slice(-MOST_KINDS))}\n`), bytecode]);
  // Two writers may mix their bytes here. The digest then fails, and the next call writes it again.
  const draft = `${file}.draft`;
  try {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    writeFileSync(draft, Buffer.concat([digestOf(source, body), body]), { mode: 0o600 });
    renameSync(draft, file);
  } catch {
    // Without it the hook is only slower.
  }
}

/** Runs a bundle, which is CommonJS in ASCII. `keep` stores its bytecode, unless that has this kind of call already. */
function load(bundle: string, require: (id: string) => unknown): { exports: unknown; keep(kind: string): void } {
  const source = readFileSync(bundle);
  const file = join(holdpointHome(), "cache", `${basename(bundle, ".cjs")}-${process.version}.holdpoint-bytecode`);
  const cache = readCache(file, source);
  const wrapped = `(function (exports, require, __filename) {${source.toString("latin1")}\n})`;
  const script = new Script(wrapped, { filename: bundle, cachedData: cache?.bytecode });
  const known = cache && !script.cachedDataRejected ? cache.kinds : [];
  const exports = {};
  script.runInThisContext()(exports, require, bundle);
  const keep = (kind: string): void => {
    if (!known.includes(kind))
      writeCache(file, source, { kinds: [...known, kind], bytecode: script.createCachedData() });
  };
  return { exports, keep };
}

/** Runs the build's bundle of run-hook.ts. */
export function startHook(args: string[]): void {
  const requirePackage = createRequire(import.meta.filename);
  const loaded = new Map<string, ReturnType<typeof load>>();
  const require = (id: string): unknown => {
    if (!id.startsWith("./")) return requirePackage(id);
    if (!loaded.has(id)) loaded.set(id, load(join(import.meta.dirname, id), require));
    return loaded.get(id)?.exports;
  };
  (require("./run-hook.cjs") as typeof import("./run-hook.js")).runHook(args, (kind) => {
    for (const { keep } of loaded.values()) keep(kind);
  });
}
