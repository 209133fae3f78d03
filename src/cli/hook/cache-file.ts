// What the hook keeps from one call to the next. A built-in rule guards these files by their extension.
import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { holdpointHome } from "../../wiring/home.js";

const DIGEST_BYTES = 32;

export interface CacheFile {
  /** Undefined if it is missing or damaged, or was made from something else. */
  read(readFile?: (file: string) => Buffer): Buffer | undefined;
  write(body: Buffer): void;
}

export function sha256(...pieces: (Buffer | string)[]): Buffer {
  return pieces.reduce((hash, piece) => hash.update(piece), createHash("sha256")).digest();
}

/** `origin` is all that its content depends on. */
export function cacheFile(name: string, origin: Buffer): CacheFile {
  const folder = join(holdpointHome(), "cache");
  const file = join(folder, `${name}.holdpoint-bytecode`);
  return {
    read(readFile = readFileSync) {
      try {
        const bytes = readFile(file);
        const body = bytes.subarray(DIGEST_BYTES);
        return sha256(origin, body).equals(bytes.subarray(0, DIGEST_BYTES)) ? body : undefined;
      } catch {
        return undefined;
      }
    },
    write(body) {
      // Two writers may mix their bytes here. The digest then fails, and the next call writes it again.
      const draft = `${file}.draft`;
      try {
        mkdirSync(folder, { recursive: true, mode: 0o700 });
        writeFileSync(draft, Buffer.concat([sha256(origin, body), body]), { mode: 0o600 });
        renameSync(draft, file);
      } catch {
        // Without it the hook is only slower.
      }
    },
  };
}
