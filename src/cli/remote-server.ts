// Which server a command talks to, and with which key or saved sign-in.
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { HoldpointError } from "../core/errors.js";
import { isJsonObject } from "../core/json.js";
import { holdpointHome } from "../wiring/home.js";
import type { ServerOptions } from "../wiring/open-server.js";
import type { StoreFlags } from "./flags.js";

export interface SavedSignIn {
  name: string;
  token: string;
}

/** Every mode short of `open` takes a file of this name for a secret, and asks before an agent reads it. */
function credentialsFile(): string {
  return join(holdpointHome(), "credentials.json");
}

/** By the server's URL. A damaged file holds none, and the next sign-in replaces it. */
export function savedSignIns(): Record<string, SavedSignIn | undefined> {
  if (!existsSync(credentialsFile())) return {};
  const text = readFileSync(credentialsFile(), "utf8");
  try {
    const saved: unknown = JSON.parse(text);
    return isJsonObject(saved) ? (saved as object as Record<string, SavedSignIn>) : {};
  } catch {
    return {};
  }
}

export function saveSignIn(url: string, signIn: SavedSignIn | undefined): void {
  mkdirSync(holdpointHome(), { recursive: true, mode: 0o700 });
  const draft = `${credentialsFile()}.${process.pid}`;
  writeFileSync(draft, JSON.stringify({ ...savedSignIns(), [url]: signIn }, null, 2), { mode: 0o600 });
  renameSync(draft, credentialsFile());
}

/** `--store`, and a hook's `--server`, outrank the environment. */
export function serverUrl(flags: StoreFlags & { server?: string }): string | undefined {
  return flags.store === undefined ? flags.server || process.env.HOLDPOINT_URL || undefined : undefined;
}

/** For a command that runs tools. It never uses a person's sign-in. */
export function agentServer(flags: StoreFlags & { server?: string }): ServerOptions | undefined {
  const [url, key] = [serverUrl(flags), process.env.HOLDPOINT_KEY];
  if (url === undefined) return undefined;
  if (key) return { url, key };
  throw new HoldpointError("unauthenticated", "HOLDPOINT_URL is set, so set HOLDPOINT_KEY to an agent's key too.");
}
