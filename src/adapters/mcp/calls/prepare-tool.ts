// Finds a tool in the server's list, and turns that definition into a tool of the gate.
import { describeError } from "../../../core/errors.js";
import { digest } from "../../../core/fingerprint.js";
import { isJsonObject, type Json, type JsonObject, listAt } from "../../../core/json.js";
import type { Effect } from "../../../core/tool.js";
import type { Tool } from "../../../gate/define-tool.js";
import { type ReadyTool, readyTool } from "../../../gate/toolbox.js";
import { type MethodCall, objectAt, type RpcError, requestLike } from "../protocol.js";
import type { Upstream } from "../upstream/upstream.js";
import type { ProxyContext } from "./proxy-context.js";

const MAX_PAGES = 1000;

interface Lookup {
  listed?: JsonObject;
  /** The names of all the server's tools, if the search reached the end of its list. */
  names?: string[];
  error?: RpcError;
}

/** The tool as the server defines it now. It is asked every time, since it need not announce a change. */
export async function lookUp(upstream: Upstream, call: MethodCall, signal: AbortSignal): Promise<Lookup> {
  let cursor: Json | undefined;
  let names: string[] = [];
  for (let page = 0; page < MAX_PAGES; page++) {
    const request = requestLike(call, "tools/list", cursor === undefined ? {} : { cursor });
    const { result, error } = await upstream.request(request, { signal });
    if (error) return { error };
    const tools = listAt(result, "tools").filter(isJsonObject);
    const listed = tools.find(({ name }) => name === call.params?.name);
    names = names.concat(tools.map(({ name }) => String(name)));
    cursor = result.nextCursor ?? undefined;
    if (cursor === undefined) return { listed, names };
    if (listed) return { listed };
  }
  throw new Error(`The MCP server's list of tools goes on past ${MAX_PAGES} pages.`);
}

function hintedEffect({ readOnlyHint, destructiveHint, idempotentHint }: JsonObject): Effect {
  if (readOnlyHint === true) return "read";
  if (destructiveHint !== false) return "irreversible";
  return idempotentHint === true ? "idempotent" : "reversible";
}

/** Some servers match keys whatever their case, and would take `Path` for the `path` that the policy judged. */
function lookalikeKey(args: JsonObject, listed: JsonObject): string | undefined {
  const known = Object.keys(objectAt(listed, "inputSchema", "properties"));
  const fold = (key: string): string => key.toUpperCase().toLowerCase();
  const folded = new Set(known.map(fold));
  return Object.keys(args).find((key) => !known.includes(key) && folded.has(fold(key)));
}

/** Reading the message has rounded any 64-bit id, which would now name something else. */
function mayBeRounded(value: Json): boolean {
  if (typeof value === "number") return Math.abs(value) > Number.MAX_SAFE_INTEGER && Math.abs(value) <= 2 ** 64;
  return typeof value === "object" && value !== null && Object.values(value).some(mayBeRounded);
}

/** As text, since `digest` refuses half a surrogate pair, which a description that was cut short may hold. */
function inKeyOrder(listed: JsonObject): string {
  return JSON.stringify(listed, (_, value: Json) =>
    isJsonObject(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value,
  );
}

export function ruleName(proxy: ProxyContext, tool: Json | undefined): string {
  return `mcp__${proxy.name}__${String(tool)}`;
}

/** A listed tool, as the gate needs it. */
export async function prepareTool(
  proxy: ProxyContext,
  listed: JsonObject,
  { trusted, run }: { trusted: boolean; run: Tool<JsonObject>["run"] },
): Promise<ReadyTool> {
  const tool: Tool<JsonObject> = {
    name: ruleName(proxy, listed.name),
    description: typeof listed.description === "string" ? listed.description.toWellFormed() : undefined,
    version: digest([proxy.identity, inKeyOrder(listed)]),
    effect: trusted ? hintedEffect(objectAt(listed, "annotations")) : undefined,
    // A connection that has broken would break a second attempt too.
    retry: false,
    precondition: (args) => {
      if (mayBeRounded(args)) return "A whole number in it is too large to pass on exactly. Send it as a string.";
      const key = lookalikeKey(args, listed);
      return key === undefined || `The argument "${key}" differs only in case from one that the tool lists.`;
    },
    run,
  };
  try {
    return await readyTool({ ...tool, input: objectAt(listed, "inputSchema") });
  } catch (error) {
    proxy.log(`${describeError(error)} Its calls are held as usual, but only the server checks their arguments.`);
    return readyTool(tool);
  }
}
