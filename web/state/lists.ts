// The lists that are followed on every page, since their counts are in the navigation and the tab's title.
import { computed, signal } from "@preact/signals";
import type { UnknownCall } from "../../src/core/inbox.js";
import type { Queue, QueueEntry } from "../../src/core/queue.js";
import { api } from "../api/routes.js";
import { arrange, type QueueView } from "../queue/arrange.js";
import { now } from "./clock.js";
import { LiveList } from "./live-list.js";
import { route } from "./route.js";

/** Every request that waits, whatever the inbox's filters. */
export const waiting = signal<Queue | undefined>(undefined);

const entriesById = computed(() => new Map(waiting.value?.entries.map((entry) => [entry.id, entry])));

export function waitingEntry(id: string): QueueEntry | undefined {
  return entriesById.value.get(id);
}

const view = computed((): QueueView => (route.value.section === "requests" ? route.value.query : {}));

/** The requests that the inbox lists. */
export const queue = new LiveList<QueueEntry>({
  async load() {
    const asked = view.peek();
    const reply = await api.queue(asked.search);
    waiting.value = reply;
    return { items: arrange(reply, asked, now.peek()) };
  },
  concerns: ({ type }) => type.startsWith("request.") || type === "thread.deleted",
  filters: computed(() => JSON.stringify(view.value)),
});

export const unknownCalls: LiveList<UnknownCall> = new LiveList({
  load: api.unknownCalls,
  concerns: (event) =>
    event.type === "call.unknown" ||
    event.type === "thread.deleted" ||
    ("call" in event && unknownCalls.find(event.call) !== undefined),
});

export const counts = computed(() => ({
  requests: waiting.value?.total ?? 0,
  unknown: unknownCalls.items.value?.length ?? 0,
}));

export const title = computed(() => {
  const count = counts.value.requests + counts.value.unknown;
  return count > 0 ? `(${count}) Holdpoint` : "Holdpoint";
});
