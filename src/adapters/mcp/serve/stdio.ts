import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { describeError } from "../../../core/errors.js";
import type { ProxyContext } from "../calls/proxy-context.js";
import { CODE, MESSAGE_BYTES } from "../protocol.js";
import { Relay } from "../relay.js";
import { connect, type Target } from "../upstream/connect.js";
import { serveConnection } from "./connection.js";

export interface Serving {
  /** Takes no more requests, and lets the tools that are running finish. */
  stop(): void;
  /** False if the server went away first. */
  ended: Promise<boolean>;
}

export async function serveStdio(proxy: ProxyContext, target: Target): Promise<Serving> {
  const relay = new Relay(proxy, await connect(target, false, proxy.log));
  const transport = new StdioServerTransport(process.stdin, process.stdout, { maxBufferSize: MESSAGE_BYTES });
  transport.onerror = (error) => {
    const message = "Each line must be one JSON-RPC message. Batches are not supported.";
    if (error.name !== "ZodError") proxy.log(describeError(error));
    else transport.send({ jsonrpc: "2.0", error: { code: CODE.invalidRequest, message } }).catch(() => {});
  };
  const ended = serveConnection(transport, relay).then((first) => first === "client");
  return { stop: () => void transport.close(), ended };
}
