import { existsSync, mkdtempSync, realpathSync, rmSync, statfsSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";

/** A folder that goes when the test ends. */
export function scratchFolder(parent = tmpdir()) {
  const folder = realpathSync(mkdtempSync(join(parent, "holdpoint-test-")));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

const freeBytes = ({ bavail, bsize }) => bavail * bsize;
// A container's may have only 64 MB.
const IN_MEMORY = existsSync("/dev/shm") && freeBytes(statfsSync("/dev/shm")) > 2 ** 30 ? "/dev/shm" : undefined;

/** A scratch folder for a store, in memory where there is room. No test cuts the power, so none needs its flushes. */
export const storeFolder = () => scratchFolder(IN_MEMORY);
