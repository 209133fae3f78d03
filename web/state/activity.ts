import { signal } from "@preact/signals";
import type { AuditEvent } from "../../src/core/events.js";
import { followEvents, type StreamMessage } from "../api/stream.js";
import { checkSession } from "./session.js";

/** A restart or a dropped connection that recovers sooner than this is not shown. */
const OFFLINE_AFTER_MS = 1500;

/** A stream can die without an error, and a load can fail while the stream lives. */
const RELOAD_EVERY_MS = 30_000;

export const offline = signal(false);

export type Concern = (event: AuditEvent) => boolean;

type Reload = (cause?: AuditEvent) => void;

const watchers = new Set<{ concerns: Concern; reload: Reload }>();

/** Calls `reload` on each event that concerns it, and whenever events may have been missed. Returns how to stop. */
export function onActivity(concerns: Concern, reload: Reload): () => void {
  const watcher = { concerns, reload };
  watchers.add(watcher);
  return () => void watchers.delete(watcher);
}

export function followActivity(): () => void {
  const stop = new AbortController();
  let offlineTimer: number | undefined;
  const onMessage = (message: StreamMessage): void => {
    if (message === "offline") {
      offlineTimer ??= setTimeout(() => {
        offline.value = true;
      }, OFFLINE_AFTER_MS);
    } else {
      clearTimeout(offlineTimer);
      offlineTimer = undefined;
      offline.value = false;
      const event = message === "online" ? undefined : message;
      for (const { concerns, reload } of watchers) if (!event || concerns(event)) reload(event);
    }
    // A stream cannot say why it ended, and another tab may have signed in as somebody else.
    if (typeof message === "string") void checkSession();
  };
  followEvents(onMessage, stop.signal);
  const reloadTimer = setInterval(() => {
    for (const { reload } of watchers) reload();
  }, RELOAD_EVERY_MS);
  return () => {
    clearInterval(reloadTimer);
    stop.abort();
    clearTimeout(offlineTimer);
  };
}
