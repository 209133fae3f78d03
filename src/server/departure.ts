import type { ServerResponse } from "node:http";

/** Aborted once the caller has gone. */
export function departureOf(request: Request, outgoing: ServerResponse | undefined): AbortSignal {
  if (!outgoing) return request.signal;
  const gone = new AbortController();
  if (outgoing.destroyed) gone.abort();
  else outgoing.on("close", () => gone.abort());
  return gone.signal;
}
