import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Bundles last for one run, so none is ever stale. */
export default function setup({ provide }) {
  const folder = mkdtempSync(join(tmpdir(), "holdpoint-bundles-"));
  provide("bundles", folder);
  return () => rmSync(folder, { recursive: true, force: true });
}
