// The server's event stream. An event only triggers a reload, and "online" reloads everything, so none need be replayed.
import type { AuditEvent } from "../../src/core/events.js";
import { address } from "./http.js";

export type StreamMessage = AuditEvent | "online" | "offline";

const FIRST_RETRY_MS = 500;
const LAST_RETRY_MS = 8000;

/** Reconnects by itself, since an EventSource gives up for good after a proxy's 502. */
function connect(publish: (message: StreamMessage) => void, signal: AbortSignal, retryMs = FIRST_RETRY_MS): void {
  if (signal.aborted) return;
  const source = new EventSource(address("events/stream", { rights: "true" }));
  const close = (): void => source.close();
  let waitMs = retryMs;
  signal.addEventListener("abort", close);
  source.onopen = () => {
    waitMs = FIRST_RETRY_MS;
    publish("online");
  };
  source.onmessage = ({ data }) => publish(JSON.parse(data) as AuditEvent);
  // As after a reconnection, the session and every list are loaded again.
  source.addEventListener("rights", () => publish("online"));
  source.onerror = () => {
    close();
    signal.removeEventListener("abort", close);
    publish("offline");
    setTimeout(() => connect(publish, signal, Math.min(2 * waitMs, LAST_RETRY_MS)), waitMs);
  };
}

/**
 * A browser opens six connections to a host, so six tabs with a stream each would hang. The tab that was last
 * looked at holds the only one, and passes its messages on.
 */
export function followEvents(onMessage: (message: StreamMessage) => void, signal: AbortSignal): void {
  if (!navigator.locks) {
    connect(onMessage, signal);
    return;
  }
  const name = `holdpoint:${location.pathname}`;
  const channel = new BroadcastChannel(name);
  channel.onmessage = ({ data }) => onMessage(data as StreamMessage);
  const publish = (message: StreamMessage): void => {
    channel.postMessage(message);
    onMessage(message);
  };

  let turn = new AbortController();
  const takeTurn = (steal: boolean): void => {
    turn.abort();
    turn = new AbortController();
    const mine = turn.signal;
    const hold = async (): Promise<void> => {
      if (mine.aborted) return;
      connect(publish, mine);
      await new Promise((release) => mine.addEventListener("abort", release));
    };
    navigator.locks.request(name, steal ? { steal } : { signal: mine }, hold).catch((error: Error) => {
      if (mine.aborted) return;
      if (error.name === "AbortError") takeTurn(false);
      else connect(onMessage, mine);
    });
  };
  const takeOverIfVisible = (): void => {
    if (!document.hidden) takeTurn(true);
  };
  takeTurn(!document.hidden);
  document.addEventListener("visibilitychange", takeOverIfVisible, { signal });
  window.addEventListener("online", () => takeTurn(true), { signal });
  window.addEventListener("offline", () => onMessage("offline"), { signal });
  signal.addEventListener("abort", () => {
    turn.abort();
    channel.close();
  });
}
