// Events only say that something is worth loading again, so a missed one costs nothing after the next "online".
import type { AuditEvent } from "../../src/core/events.js";
import { address } from "./http.js";

export type News = AuditEvent | "online" | "offline";

const FIRST_RETRY_MS = 500;
const LAST_RETRY_MS = 8000;

/** Reconnects by itself, since an EventSource gives up for good after a proxy's 502. */
function connect(tell: (news: News) => void, signal: AbortSignal, retryMs = FIRST_RETRY_MS): void {
  if (signal.aborted) return;
  const source = new EventSource(address("events/stream", { rights: "true" }));
  const close = (): void => source.close();
  let waitMs = retryMs;
  signal.addEventListener("abort", close);
  source.onopen = () => {
    waitMs = FIRST_RETRY_MS;
    tell("online");
  };
  source.onmessage = ({ data }) => tell(JSON.parse(data) as AuditEvent);
  // As after a reconnection, the session and every list are loaded again.
  source.addEventListener("rights", () => tell("online"));
  source.onerror = () => {
    close();
    signal.removeEventListener("abort", close);
    tell("offline");
    setTimeout(() => connect(tell, signal, Math.min(2 * waitMs, LAST_RETRY_MS)), waitMs);
  };
}

/**
 * A browser opens six connections to a host, so six tabs with a stream each would hang. The tab that was last
 * looked at holds the only one, and passes its news on.
 */
export function followEvents(hear: (news: News) => void, signal: AbortSignal): void {
  if (!navigator.locks) {
    connect(hear, signal);
    return;
  }
  const name = `holdpoint:${location.pathname}`;
  const channel = new BroadcastChannel(name);
  channel.onmessage = ({ data }) => hear(data as News);
  const tell = (news: News): void => {
    channel.postMessage(news);
    hear(news);
  };

  let turn = new AbortController();
  const takeTurn = (steal: boolean): void => {
    turn.abort();
    turn = new AbortController();
    const mine = turn.signal;
    const hold = async (): Promise<void> => {
      if (mine.aborted) return;
      connect(tell, mine);
      await new Promise((release) => mine.addEventListener("abort", release));
    };
    navigator.locks.request(name, steal ? { steal } : { signal: mine }, hold).catch((error: Error) => {
      if (mine.aborted) return;
      if (error.name === "AbortError") takeTurn(false);
      else connect(hear, mine);
    });
  };
  const lead = (): void => {
    if (!document.hidden) takeTurn(true);
  };
  takeTurn(!document.hidden);
  document.addEventListener("visibilitychange", lead, { signal });
  window.addEventListener("online", () => takeTurn(true), { signal });
  window.addEventListener("offline", () => hear("offline"), { signal });
  signal.addEventListener("abort", () => {
    turn.abort();
    channel.close();
  });
}
