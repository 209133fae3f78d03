import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { describeError, HoldpointError } from "../core/errors.js";
import type { Handler } from "./handler.js";

/** Longer than a load balancer's usual minute, so that it never reuses a connection that we are closing. */
const KEEP_ALIVE_MS = 65_000;
const LAST_REPLIES_MS = 1000;

interface Listening {
  /** Where this machine reaches it. */
  url: string;
  /** Takes no more connections, answers what is under way, and closes the handler. */
  stop(): Promise<void>;
}

export async function listen(handler: Handler, host: string, port: number): Promise<Listening> {
  let stopping = false;
  // A connection that is kept alive would bring a waiter straight back.
  function endIfStopping(this: ServerResponse): void {
    if (stopping) this.req.socket.end();
  }
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, (request, response) => {
    response.on("finish", endIfStopping);
    handler.listener(request, response);
  });
  try {
    await once(server.listen({ host, port, backlog: 4096 }), "listening");
  } catch (cause) {
    const inUse = (cause as NodeJS.ErrnoException).code === "EADDRINUSE";
    const why = inUse ? "it is in use. Choose another with --port" : describeError(cause);
    throw new HoldpointError("invalid_input", `Cannot listen on ${host}, port ${port}: ${why}.`, { cause });
  }
  const bound = server.address() as AddressInfo;
  const address = { "0.0.0.0": "127.0.0.1", "::": "::1" }[bound.address] ?? bound.address;
  return {
    url: `http://${address.includes(":") ? `[${address}]` : address}:${bound.port}`,
    async stop() {
      stopping = true;
      const closed = new Promise((resolve) => server.close(resolve));
      await handler.close();
      const timer = setTimeout(() => server.closeAllConnections(), LAST_REPLIES_MS);
      await closed;
      clearTimeout(timer);
    },
  };
}
