import { StreamableHTTPClientTransport, type Transport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { describeError, HoldpointError } from "../../../core/errors.js";
import { environmentForChild } from "../../../runtime/process.js";
import { MESSAGE_BYTES } from "../protocol.js";
import { EraBridge } from "./era-bridge.js";
import { Link } from "./link.js";
import type { Upstream } from "./upstream.js";

export type Target = { command: string; args: string[] } | { url: string; headers: Record<string, string> };

function transportTo(target: Target): Transport {
  if ("url" in target)
    return new StreamableHTTPClientTransport(new URL(target.url), { requestInit: { headers: target.headers } });
  return new StdioClientTransport({ ...target, env: environmentForChild(), maxBufferSize: MESSAGE_BYTES });
}

/** `shared`: several clients will use the one connection. */
export async function connect(target: Target, shared: boolean, log: (text: string) => void): Promise<Upstream> {
  const transport = transportTo(target);
  const link = new Link(transport);
  await transport.start().catch((cause: unknown) => {
    throw new HoldpointError("invalid_input", `The MCP server could not be started: ${describeError(cause)}.`, {
      cause,
    });
  });
  transport.onerror = (error) => {
    // Over HTTP each failure also reaches the request that it belongs to.
    if ("url" in target || link.closed.aborted) return;
    log(error.name === "ZodError" ? "the MCP server wrote a line that is not JSON-RPC." : describeError(error));
  };
  return new EraBridge(link, shared);
}
