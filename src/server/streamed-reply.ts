import type { UnderlyingSource } from "node:stream/web";
import type { Context } from "hono";
import { linkedController } from "../runtime/signals.js";

type Chunks = (ended: AbortSignal) => AsyncGenerator<string, void>;

/**
 * A reply whose next chunk is made only once the client has read the one before. If `chunks` throws, the connection is
 * cut. Hono's `stream` would end the body normally, and the client would take a part of an export for the whole.
 */
export class StreamedReply {
  readonly #contentType: string;
  readonly #chunks: Chunks;

  constructor(contentType: string, chunks: Chunks) {
    this.#contentType = contentType;
    this.#chunks = chunks;
  }

  /** Calls `onEnd` once the reply has been sent or has failed, or the client has disconnected. */
  response(http: Context, onEnd: () => void): Response {
    const ended = linkedController(http.req.raw.signal);
    // Hono drops the body of a HEAD, without cancelling it.
    if (http.req.method === "HEAD") ended.abort();
    if (ended.signal.aborted) onEnd();
    else ended.signal.addEventListener("abort", onEnd);
    const chunks = this.#chunks(ended.signal);
    const source: UnderlyingSource<Uint8Array> = {
      async pull(stream) {
        try {
          const { done, value } = await chunks.next();
          if (!done) return stream.enqueue(Buffer.from(value));
          stream.close();
        } catch (error) {
          stream.error(error);
        }
        ended.abort();
      },
      cancel: () => ended.abort(),
    };
    const headers = { "content-type": this.#contentType, "x-accel-buffering": "no" };
    return http.body(new ReadableStream(source, { highWaterMark: 0 }), 200, headers);
  }
}
