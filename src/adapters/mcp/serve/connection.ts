import type { JSONRPCMessage, Transport } from "@modelcontextprotocol/server";
import { linkedController } from "../../../runtime/signals.js";
import { CODE, failure, type Id, type Message, type MethodCall } from "../protocol.js";
import type { Relay } from "../relay.js";

/**
 * Joins a client that has a connection of its own, on stdio or in an HTTP session, to its relay. Resolves when
 * either end has gone and the calls under way have ended.
 */
export async function serveConnection(transport: Transport, relay: Relay): Promise<"client" | "server"> {
  const open = new Map<unknown, { unwanted: AbortController; dropped: AbortSignal | undefined }>();
  const send = (message: Message, relatedRequestId?: Id): Promise<void> =>
    transport.send({ jsonrpc: "2.0", ...message } as JSONRPCMessage, { relatedRequestId }).catch(() => {});

  const answer = async (request: MethodCall, id: Id, dropped: AbortSignal | undefined): Promise<void> => {
    if (open.has(id)) return send({ id, ...failure(CODE.invalidRequest, "A request with this id is still open.") });
    // No stream can be resumed, so a client that drops one has gone.
    const unwanted = linkedController(dropped);
    const { signal } = unwanted;
    const entry = { unwanted, dropped };
    open.set(id, entry);
    const isOpen = (): boolean => open.get(id) === entry;
    const related = (message: Message): void => void send(message, isOpen() && !signal.aborted ? id : undefined);
    const reply = await relay.request(request, { id, signal, send: related });
    if (isOpen()) open.delete(id);
    if (!signal.aborted) await send({ id, ...reply });
  };

  const cancel = (cancellation: MethodCall["params"]): void => {
    const id = cancellation?.requestId;
    const entry = open.get(id);
    if (!entry) return;
    open.delete(id);
    entry.unwanted.abort(cancellation);
    // It will get no reply to end its HTTP stream, which the rest of a batch may still need.
    if (![...open.values()].some(({ dropped }) => dropped === entry.dropped))
      (transport as { closeSSEStream?(id: unknown): void }).closeSSEStream?.(id);
  };

  relay.upstream.onmessage = (message) => void send(message);
  transport.onmessage = (received, extra) => {
    const message = received as Message;
    if (message.method !== undefined && message.id !== undefined) {
      void answer(message, message.id, extra?.request?.signal);
    } else if (message.method === "notifications/cancelled") {
      cancel(message.params);
    } else relay.send(message);
  };

  const first = await new Promise<"client" | "server">((resolve, reject) => {
    transport.onclose = () => {
      for (const { unwanted } of open.values()) unwanted.abort();
      resolve("client");
    };
    relay.upstream.closed.addEventListener("abort", () => resolve("server"));
    if (relay.upstream.closed.aborted) resolve("server");
    transport.start().catch(reject);
  });
  await relay.idle();
  // The last replies are on their way to the transport.
  await new Promise(setImmediate);
  await transport.close();
  await relay.upstream.close();
  return first;
}
