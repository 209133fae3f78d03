import type { ServerResponse } from "node:http";
import { Halt, type Signal } from "../core/halt.js";

/** Aborted once the caller has gone. A request's own signal would cost each waiter over a kilobyte. */
export function departureOf(request: Request, outgoing: ServerResponse | undefined): Signal {
  if (!outgoing) return request.signal;
  const gone = new Halt();
  if (outgoing.destroyed) gone.abort();
  else outgoing.on("close", gone.abort);
  return gone;
}
