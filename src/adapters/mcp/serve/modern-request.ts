import { mirroredRequest, mismatchIn } from "../headers.js";
import { CODE, failure, type Id, type Message, type MethodCall, type Reply } from "../protocol.js";
import type { Relay } from "../relay.js";

/** After this long the reply becomes a stream, and gets a comment as often: HTTP clients give up on silence. */
const KEEP_ALIVE_MS = 15_000;
const STREAM_HEADERS = { "Content-Type": "text/event-stream", "Cache-Control": "no-cache", "X-Accel-Buffering": "no" };
const STATUS_OF: Record<number, number> = {
  [CODE.noMethod]: 404,
  [CODE.headerMismatch]: 400,
  [CODE.missingCapability]: 400,
  [CODE.unsupportedVersion]: 400,
};

export function jsonReply(id: Id | null, reply: Reply, status = STATUS_OF[reply.error?.code ?? 0] ?? 200): Response {
  return Response.json({ jsonrpc: "2.0", id, ...reply }, { status });
}

/**
 * Answers one modern request: as JSON where the reply is quick and alone, since some errors need their HTTP status,
 * and otherwise as a stream. The SDK's transport for this must be told which before the server has answered.
 */
export function answerModern(relay: Relay, request: MethodCall & { id: Id }, http: Request): Promise<Response> {
  const { id } = request;
  const mismatch = mismatchIn(http.headers, mirroredRequest(request));
  if (mismatch) return Promise.resolve(jsonReply(id, failure(CODE.headerMismatch, mismatch)));
  return new Promise((respond) => {
    let stream: ReadableStreamDefaultController<Uint8Array> | undefined;
    let over = false;
    const write = (text: string): void => {
      if (over) return;
      if (!stream) {
        const start = (controller: typeof stream): void => {
          stream = controller;
        };
        const cancel = (): void => {
          over = true;
        };
        respond(new Response(new ReadableStream({ start, cancel }), { headers: STREAM_HEADERS }));
      }
      stream?.enqueue(Buffer.from(text));
    };
    const send = (message: Message): void =>
      write(`event: message\ndata: ${JSON.stringify({ jsonrpc: "2.0", ...message })}\n\n`);
    const keepAlive = setInterval(() => write(": waiting\n\n"), KEEP_ALIVE_MS);
    void relay.request(request, { id, signal: http.signal, send }, http.headers).then((reply) => {
      clearInterval(keepAlive);
      if (!stream) respond(jsonReply(id, reply));
      else if (!over) {
        send({ id, ...reply });
        stream.close();
      }
      over = true;
    });
  });
}
