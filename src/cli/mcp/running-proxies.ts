// A host reads its MCP settings when it starts, so the files alone do not show that a server is behind the proxy now.
// Each proxy therefore keeps a marker file while it runs, and the hook leaves a call only to a proxy that has one.
import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { writeNoteFile } from "../../adapters/hooks/notes.js";
import { digest } from "../../core/fingerprint.js";
import { localDisk } from "../../gate/disk.js";
import { holdpointHome } from "../../wiring/home.js";
import { findPolicyFile } from "../../wiring/policy-file.js";

interface ProxyIdentity {
  name: string;
  /** Its `--policy`. */
  policy?: string;
  /** Where it looks for a policy file without one. */
  folder: string;
}

function markersFolder(): string {
  return join(holdpointHome(), "proxies");
}

function keyOf({ name, policy, folder }: ProxyIdentity): string {
  return digest([name, localDisk.realPath(policy ?? findPolicyFile(folder) ?? folder)]).slice(0, 20);
}

/** A marker's name starts with its proxy's process id. */
function isAlive(marker: string): boolean {
  try {
    return process.kill(Number.parseInt(marker, 10), 0);
  } catch {
    return false;
  }
}

/** Also removes the markers of proxies that were killed. */
export function markProxyRunning(proxy: ProxyIdentity): void {
  try {
    const folder = markersFolder();
    const file = writeNoteFile(folder, `${process.pid}-${keyOf(proxy)}`, "");
    process.on("exit", () => rmSync(file, { force: true }));
    for (const marker of readdirSync(folder))
      if (/^\d/.test(marker) && !isAlive(marker)) rmSync(join(folder, marker), { force: true });
  } catch {
    // Without a marker the hook judges the call too, and may ask about it twice.
  }
}

export function isProxyRunning(proxy: ProxyIdentity): boolean {
  const [folder, key] = [markersFolder(), keyOf(proxy)];
  return existsSync(folder) && readdirSync(folder).some((marker) => marker.includes(key) && isAlive(marker));
}
