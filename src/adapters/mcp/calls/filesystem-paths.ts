// The reference filesystem server starts a relative path at a folder that it serves, not at the working folder.
// So a path is written out in full before it is judged, and the policy, the card and the server all get that one.
import { existsSync, readdirSync } from "node:fs";
import { homedir } from "node:os";
import { isAbsolute, join, parse, resolve, sep } from "node:path";
import { describeError } from "../../../core/errors.js";
import { type Json, type JsonObject, listAt, ownValue } from "../../../core/json.js";
import type { ReadyTool } from "../../../gate/toolbox.js";
import { type MethodCall, requestLike } from "../protocol.js";
import type { Upstream } from "../upstream/upstream.js";
import type { ProxyContext } from "./proxy-context.js";

const REFERENCE_SERVER = "secure-filesystem-server";
const LONGEST_PATH = 4096;

async function servedFolders(upstream: Upstream, call: MethodCall): Promise<string[]> {
  if (upstream.serverName !== REFERENCE_SERVER) return [];
  const request = requestLike(call, "tools/call", { name: "list_allowed_directories", arguments: {} });
  const [content] = listAt((await upstream.request(request)).result, "content");
  return String(ownValue(content, "text")).split("\n").slice(1).filter(isAbsolute);
}

function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(join(folder, sep));
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}

/** Where a name is missing, the server takes one that is the same after Unicode normalisation. */
function asOnDisk(path: string): string {
  const plain = resolve(path);
  if (plain.length > LONGEST_PATH || existsSync(plain)) return path;
  let found = parse(plain).root;
  for (const name of plain.slice(found.length).split(sep)) {
    const twins = existsSync(join(found, name)) ? [] : namesIn(found);
    found = join(found, twins.find((twin) => twin.normalize() === name.normalize()) ?? name);
  }
  return found === plain ? path : found;
}

async function inFull(path: string, { local }: ProxyContext, folders: () => Promise<string[]>): Promise<string> {
  // The server refuses a drive letter where there are no drives.
  if (isAbsolute(path) || /^[a-z]:([\\/]|$)/i.test(path)) return path;
  const fromHome = /^~(\/|$)/.test(path);
  if (fromHome && local) return join(homedir(), path.slice(1));
  const served = fromHome ? [] : await folders();
  const candidates = served.map((folder) => resolve(folder, path));
  const full = candidates.find((each) => served.some((folder) => isWithin(each, folder))) ?? candidates[0];
  if (full === undefined) throw new Error("must be an absolute path, since it is not known where this one leads");
  return full;
}

/** The tool, with its built-in path arguments made absolute as they are parsed. */
export function withFullPaths(ready: ReadyTool, proxy: ProxyContext, upstream: Upstream, call: MethodCall): ReadyTool {
  const binding = proxy.builtInBinding(ready.tool.name);
  const isReference = upstream.serverName === REFERENCE_SERVER;
  // A guess never allows anything, and another server's paths may not be on a disk at all.
  if (!binding || (binding.guessed && !isReference)) return ready;

  const { input } = ready;
  const parseInFull: NonNullable<ReadyTool["input"]>["parse"] = async (given) => {
    let served: Promise<string[]> | undefined;
    const folders = (): Promise<string[]> => {
      served ??= servedFolders(upstream, call);
      return served;
    };
    const spell = async (value: Json): Promise<Json> => {
      if (Array.isArray(value)) return Promise.all(value.map(spell));
      if (typeof value !== "string") return value;
      const full = await inFull(value, proxy, folders);
      return isReference && proxy.local && isAbsolute(full) ? asOnDisk(full) : full;
    };
    const parsed = (await input?.parse(given)) ?? { value: { ...given } };
    if (parsed.issues) return parsed;
    const args = parsed.value as JsonObject;
    for (const key of [binding.read, binding.write, binding.move].flatMap((keys) => keys ?? [])) {
      try {
        if (args[key] !== undefined) args[key] = await spell(args[key]);
      } catch (error) {
        return { issues: [{ path: [key], message: describeError(error) }] };
      }
    }
    return parsed;
  };
  return { ...ready, input: { schema: input?.schema, parse: parseInFull } };
}
