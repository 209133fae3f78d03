import { signal } from "@preact/signals";
import type { AuditEvent } from "../../src/core/events.js";
import { followEvents, type News } from "../api/stream.js";
import { checkSession } from "./session.js";

/** A restart or a dropped connection that mends itself sooner is not worth a word. */
const OFFLINE_AFTER_MS = 1500;

/** A stream can die without a word, and a load can fail while the stream lives. */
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
  let doubt: number | undefined;
  const hear = (news: News): void => {
    if (news === "offline") {
      doubt ??= setTimeout(() => {
        offline.value = true;
      }, OFFLINE_AFTER_MS);
    } else {
      clearTimeout(doubt);
      doubt = undefined;
      offline.value = false;
      const event = news === "online" ? undefined : news;
      for (const { concerns, reload } of watchers) if (!event || concerns(event)) reload(event);
    }
    // A stream cannot say why it ended, and another tab may have signed in as somebody else.
    if (typeof news === "string") void checkSession();
  };
  followEvents(hear, stop.signal);
  const backstop = setInterval(() => {
    for (const { reload } of watchers) reload();
  }, RELOAD_EVERY_MS);
  return () => {
    clearInterval(backstop);
    stop.abort();
    clearTimeout(doubt);
  };
}
