import { isJsonObject, type Json, type JsonObject, listAt } from "../../../core/json.js";
import { type Notice, type RpcError, requestLike } from "../protocol.js";
import type { Upstream } from "../upstream/upstream.js";

const MOST_PAGES = 1000;

interface Lookup {
  listed?: JsonObject;
  /** The names of all the server's tools, if the search reached the end of its list. */
  names?: string[];
  error?: RpcError;
}

/** The tool as the server defines it now. It is asked every time, since it need not announce a change. */
export async function lookUp(upstream: Upstream, call: Notice, signal: AbortSignal): Promise<Lookup> {
  let cursor: Json | undefined;
  let names: string[] = [];
  for (let page = 0; page < MOST_PAGES; page++) {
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
  throw new Error(`The MCP server's list of tools goes on past ${MOST_PAGES} pages.`);
}
