// Compiling the hook takes longer than running it, so V8's bytecode is kept from one call to the next.
// Node's own compile cache is not in version 20, and leaves out the functions that are compiled on first use.

import { closeSync, openSync, readSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, join } from "node:path";
import { Script } from "node:vm";
import { cacheFile, sha256 } from "./cache-file.js";
import type { Build } from "./policy-cache.js";

const MAX_KINDS = 200;

interface Bundle {
  exports: unknown;
  digest: Buffer;
  /** Stores its bytecode, unless that covers these kinds of call already. */
  keep(kinds: string[]): void;
}

/**
 * Bundles and their bytecode take turns in this, since to touch fresh memory costs more than to read a file. It is
 * several times the size of the largest, and only the part that is used costs anything.
 */
const shared = Buffer.allocUnsafeSlow(8 * 1024 * 1024);

/** The file's bytes between two texts. The next read overwrites them. */
function readShared(file: string, before = "", after = ""): Buffer {
  const descriptor = openSync(file, "r");
  try {
    const start = shared.write(before);
    const end = start + readSync(descriptor, shared, { offset: start });
    return shared.subarray(0, end + shared.write(after, end));
  } finally {
    closeSync(descriptor);
  }
}

/** Runs a bundle, which is CommonJS in ASCII. */
function load(bundle: string, require: Build["require"]): Bundle {
  const source = readShared(bundle, "(function (exports, require, module, __filename) {", "\n})");
  const code = source.toString("latin1");
  // V8 compares no more than the length of the source, and may crash on bytecode that is damaged.
  const digest = sha256(source);
  // The name goes without the hash that some bundles have, so that a new build replaces the old one's file.
  const cache = cacheFile(`${basename(bundle).split(".", 1)[0]}-${process.version}`, digest);
  // The bytecode, which V8 would copy if it were not aligned, and then a line that lists the kinds of call that it covers.
  const body = cache.read(readShared);
  const cut = body?.lastIndexOf("\n") ?? 0;
  const script = new Script(code, { filename: bundle, cachedData: body?.subarray(0, cut) });
  const known: string[] = body && !script.cachedDataRejected ? JSON.parse(body.toString("utf8", cut)) : [];
  // Without a prototype, V8 makes no hidden class for each of the hundreds of exports.
  const module = { exports: Object.create(null) };
  script.runInThisContext()(module.exports, require, module, bundle);
  const keep = (kinds: string[]): void => {
    const added = kinds.filter((kind) => !known.includes(kind));
    if (added.length === 0) return;
    const line = JSON.stringify([...known, ...added].slice(-MAX_KINDS));
    cache.write(Buffer.concat([script.createCachedData(), Buffer.from(`\n${line}`)]));
  };
  return { exports: module.exports, digest, keep };
}

/** Runs the build's bundle of run-hook.ts. */
export function startHook(args: string[]): void {
  const requirePackage = createRequire(import.meta.filename);
  const loaded = new Map<string, Bundle>();
  const bundle = (id: string): Bundle => {
    const found = loaded.get(id) ?? load(join(import.meta.dirname, id), require);
    loaded.set(id, found);
    return found;
  };
  function require(id: string): unknown {
    return id.startsWith("./") ? bundle(id).exports : requirePackage(id);
  }
  const { exports, digest } = bundle("./run-hook.cjs");
  (exports as typeof import("./run-hook.js")).runHook(args, { digest, require }, (kinds) => {
    for (const { keep } of loaded.values()) keep(kinds);
  });
}
