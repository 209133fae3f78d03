import type { Exchange, Message, MethodCall, Reply } from "../protocol.js";

export interface RequestOptions extends Partial<Exchange> {
  /** For a modern server behind HTTP. */
  headers?: Record<string, string>;
}

/** A connection to the server that the proxy stands in front of. */
export interface Upstream {
  /**
   * Rejects with `OutcomeUnknown` if the server may have had the request, and with another error if it cannot
   * have. Nothing is ever sent twice. Without `send` the request is the proxy's own, and no client hears of it.
   */
  request(request: MethodCall, options?: RequestOptions): Promise<Reply>;
  /** A notification, or the answer to one of the server's requests. */
  send(message: Message): void;
  /** Gets what the server sends that belongs to no request. */
  onmessage?: (message: Message) => void;
  /** What the server calls itself. Nothing checks it. */
  readonly serverName: string | undefined;
  readonly closed: AbortSignal;
  close(): Promise<void>;
}
